package io.millrace.fleet.settings;

import io.smallrye.config.WithDefault;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.CommonClientConfigs;
import org.apache.kafka.common.config.SaslConfigs;
import org.apache.kafka.common.config.SslConfigs;
import org.apache.kafka.common.security.plain.PlainLoginModule;
import org.apache.kafka.common.security.scram.ScramLoginModule;

/** TLS and SASL for the fleet's Kafka clients. Every secret is a file. */
public interface KafkaSecurity {
  /** {@code PLAINTEXT}, {@code SSL}, {@code SASL_PLAINTEXT} or {@code SASL_SSL}. */
  @WithDefault("PLAINTEXT")
  String protocol();

  /** {@code PLAIN}, {@code SCRAM-SHA-256} or {@code SCRAM-SHA-512}. */
  @WithDefault("SCRAM-SHA-512")
  String mechanism();

  Optional<String> username();

  Optional<Path> passwordFile();

  /** The authorities to trust, in PEM. Without it, those of the JVM. */
  Optional<Path> caFile();

  /** The client's own certificate chain, in PEM. */
  Optional<Path> certificateFile();

  /** Its private key, as unencrypted PKCS #8 PEM. */
  Optional<Path> keyFile();

  /** The files are read each time, so a new client picks up a secret that was rotated. */
  static Map<String, Object> clientConfig(KafkaSecurity security) {
    Map<String, Object> config = new HashMap<>();
    config.put(CommonClientConfigs.SECURITY_PROTOCOL_CONFIG, security.protocol());
    if (security.username().isPresent()) {
      Path password =
          security
              .passwordFile()
              .orElseThrow(
                  () -> new IllegalArgumentException("a Kafka username needs a password-file"));
      Class<?> module =
          security.mechanism().equals("PLAIN") ? PlainLoginModule.class : ScramLoginModule.class;
      config.put(SaslConfigs.SASL_MECHANISM, security.mechanism());
      config.put(
          SaslConfigs.SASL_JAAS_CONFIG,
          "%s required username=%s password=%s;"
              .formatted(
                  module.getName(),
                  quoted(security.username().get()),
                  quoted(MountedFiles.secret(password))));
    }
    security
        .caFile()
        .ifPresent(
            file -> {
              config.put(SslConfigs.SSL_TRUSTSTORE_TYPE_CONFIG, "PEM");
              config.put(SslConfigs.SSL_TRUSTSTORE_CERTIFICATES_CONFIG, MountedFiles.secret(file));
            });
    security
        .certificateFile()
        .ifPresent(
            file -> {
              config.put(SslConfigs.SSL_KEYSTORE_TYPE_CONFIG, "PEM");
              config.put(
                  SslConfigs.SSL_KEYSTORE_CERTIFICATE_CHAIN_CONFIG, MountedFiles.secret(file));
            });
    security
        .keyFile()
        .ifPresent(
            file -> config.put(SslConfigs.SSL_KEYSTORE_KEY_CONFIG, MountedFiles.secret(file)));
    return config;
  }

  private static String quoted(String text) {
    return '"'
        + text.replace("\\", "\\\\").replace("\"", "\\\"").replace("\n", "\\n").replace("\r", "\\r")
        + '"';
  }
}
