package io.millrace.fleet.settings;

import io.smallrye.config.WithDefault;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** The port on which the realtime service answers Druid and the fleet's own SQL. */
public interface RealtimeSettings {
  /** The address that it listens on. */
  @WithDefault("127.0.0.1")
  String host();

  /** Any free one by default, since all who ask it are told which. */
  @WithDefault("0")
  int port();

  /** The name or address by which others reach this replica, if that is not its host. */
  Optional<String> advertisedHost();

  /** Holds the {@code user:password} that Druid's servers send, which is its escalator's. */
  Optional<Path> credentialsFile();

  /** The only addresses and networks that may call Druid's endpoints. */
  Optional<List<String>> senders();

  Tls tls();

  /** How many of Druid's queries run at once. Others wait their turn. */
  @WithDefault("8")
  int queryThreads();

  /** How long a replica that is told to stop goes on serving, for others or Druid to take over. */
  @WithDefault("PT4M")
  Duration gracePeriod();

  /** The files are in PEM. */
  interface Tls {
    Optional<Path> certificateFile();

    /** Unencrypted PKCS #8. */
    Optional<Path> keyFile();

    /**
     * The authorities by which the fleet's own SQL trusts that certificate. The JVM's by default.
     */
    Optional<Path> caFile();
  }
}
