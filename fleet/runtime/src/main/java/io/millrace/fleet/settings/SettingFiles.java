package io.millrace.fleet.settings;

import java.io.File;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.eclipse.microprofile.config.Config;
import org.eclipse.microprofile.config.spi.ConfigSource;

/** The files and folders that a process's settings name or are read from. Any may hold a secret. */
public final class SettingFiles {
  /** The settings of the JVM, of Quarkus and of the clients, as properties or as variables. */
  private static final Pattern OTHERS_SETTING =
      Pattern.compile(
          "(?i)(%[^.]+\\.)?(quarkus|smallrye|javax|java.security|jdk.tls|aws|hadoop|hbase|zookeeper|org.postgresql)[._].*"
              + "|PG[A-Z]+FILE|KRB5.*");

  /** The parts of a list, of a JAAS config, or of an address with parameters. */
  private static final Pattern PART = Pattern.compile("(?<=\")[^\"]+(?=\")|[^\\s,;&?=\"'\\[\\]@]+");

  private SettingFiles() {}

  /** Absolute, and in order. */
  public static List<String> of(FleetSettings settings, Config config) {
    return Stream.of(
            declared(settings),
            usual(config),
            Stream.concat(freeText(settings), freeText(config)).flatMap(SettingFiles::filesIn))
        .flatMap(Function.identity())
        .map(path -> path.toAbsolutePath().normalize().toString())
        .distinct()
        .sorted()
        .toList();
  }

  private static Stream<Path> declared(FleetSettings settings) {
    KafkaSecurity kafka = settings.kafkaSecurity();
    FleetSettings.FlumeTls flume = settings.flumeTls();
    RealtimeSettings realtime = settings.realtime();
    Stream<Path> named =
        Stream.of(
                Optional.of(settings.stateDir()),
                Optional.of(settings.deepStorage()).filter(at -> !at.contains("://")).map(Path::of),
                settings.pluginsDir(),
                settings.druid().passwordFile(),
                settings.druid().coordinatorCredentialsFile(),
                settings.druid().zookeeperCredentialsFile(),
                Optional.of(settings.druid().kubernetes().accountDir()),
                realtime.credentialsFile(),
                realtime.tls().certificateFile(),
                realtime.tls().keyFile(),
                realtime.tls().caFile(),
                kafka.passwordFile(),
                kafka.caFile(),
                kafka.certificateFile(),
                kafka.keyFile(),
                flume.certificateFile(),
                flume.keyFile(),
                flume.clientCaFile())
            .flatMap(Optional::stream);
    // An entry of these may be a link to a file in a root.
    Stream<Path> mounted =
        Stream.of(settings.apiTokensDir(), settings.specsDir())
            .flatMap(Optional::stream)
            .flatMap(folder -> Stream.concat(Stream.of(folder), entries(folder)));
    return Stream.of(named, mounted, settings.privateFiles().orElse(List.of()).stream())
        .flatMap(Function.identity());
  }

  /** Where libraries look unasked. The environment and the command line are under /proc. */
  private static Stream<Path> usual(Config config) {
    Path home = Path.of(System.getProperty("user.home"));
    return Stream.of(
            Stream.of(".env", "config/application.properties", "/proc").map(Path::of),
            Stream.of(".aws", ".pgpass", ".pg_service.conf", ".postgresql").map(home::resolve),
            Stream.of("HADOOP_CONF_DIR", "HBASE_CONF_DIR")
                .flatMap(name -> config.getOptionalValue(name, Path.class).stream()))
        .flatMap(Function.identity());
  }

  private static Stream<String> freeText(FleetSettings settings) {
    return Stream.of(
            settings.clientProperties().values().stream(),
            settings.storage().values().stream(),
            settings.druid().metadataUrl().stream())
        .flatMap(Function.identity());
  }

  /** A source's name has the address of its file. So has a JVM argument that starts with @. */
  private static Stream<String> freeText(Config config) {
    return Stream.of(
            StreamSupport.stream(config.getConfigSources().spliterator(), false)
                .map(ConfigSource::getName),
            StreamSupport.stream(config.getPropertyNames().spliterator(), false)
                .filter(OTHERS_SETTING.asMatchPredicate())
                .map(name -> config.getConfigValue(name).getValue())
                .filter(Objects::nonNull),
            ProcessHandle.current().info().arguments().stream()
                .flatMap(Arrays::stream)
                .filter(argument -> argument.startsWith("@")))
        .flatMap(Function.identity());
  }

  /** Only what is a file now, since any other part may be a password. */
  private static Stream<Path> filesIn(String text) {
    return Stream.concat(Stream.of(text), PART.matcher(text).results().map(MatchResult::group))
        .map(part -> part.replaceFirst("^(file|FILE):", ""))
        .flatMap(name -> Stream.of(name, name.replace("%20", " ")))
        .map(File::new)
        .filter(File::isFile)
        .map(File::toPath);
  }

  private static Stream<Path> entries(Path folder) {
    return Stream.ofNullable(folder.toFile().listFiles()).flatMap(Arrays::stream).map(File::toPath);
  }
}
