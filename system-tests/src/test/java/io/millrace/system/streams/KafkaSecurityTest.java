package io.millrace.system.streams;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Splitter;
import com.google.common.collect.Lists;
import io.millrace.cli.EmbeddedBroker;
import io.millrace.fleet.kafka.Broker;
import io.millrace.system.fixtures.Checkout;
import io.millrace.system.fixtures.Gauges;
import io.millrace.system.fixtures.InProcessFleet;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KafkaSecurityTest {
  private static final String PASSWORD = "a \"quoted\" pass\\word";

  @TempDir private Path folder;

  @Test
  void theFleetRunsOverMutualTlsAndSasl() throws Exception {
    Path keyStore = selfSignedKeyStore();
    int port = Checkout.freePort();
    int controllerPort = Checkout.freePort();
    Map<String, String> secured = new HashMap<>();
    secured.put(
        "listeners",
        "SASL_SSL://127.0.0.1:%d,PLAINTEXT://127.0.0.1:%d,CONTROLLER://127.0.0.1:%d"
            .formatted(port, Checkout.freePort(), controllerPort));
    secured.put("controller.quorum.voters", "1@127.0.0.1:" + controllerPort);
    secured.put(
        "listener.security.protocol.map",
        "SASL_SSL:SASL_SSL,PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT");
    secured.put("sasl.enabled.mechanisms", "PLAIN");
    secured.put("listener.name.sasl_ssl.ssl.client.auth", "required");
    secured.put(
        "listener.name.sasl_ssl.plain.sasl.jaas.config",
        "org.apache.kafka.common.security.plain.PlainLoginModule required user_fleet=\"a \\\"quoted\\\" pass\\\\word\";");
    for (String store : List.of("keystore", "truststore")) {
      secured.put("ssl." + store + ".location", keyStore.toString());
      secured.put("ssl." + store + ".password", "changeit");
    }
    Map<String, String> settings =
        Map.of(
            "bootstrap-servers",
            "127.0.0.1:" + port,
            "kafka-security.protocol",
            "SASL_SSL",
            "kafka-security.mechanism",
            "PLAIN",
            "kafka-security.username",
            "fleet",
            "kafka-security.password-file",
            Files.writeString(folder.resolve("password"), PASSWORD + "\n").toString(),
            "kafka-security.ca-file",
            folder.resolve("certificate.pem").toString(),
            "kafka-security.certificate-file",
            folder.resolve("certificate.pem").toString(),
            "kafka-security.key-file",
            folder.resolve("key.pem").toString());
    Path file = Files.write(folder.resolve("events.json"), Gauges.events(0, 1_000));

    try (EmbeddedBroker broker = new EmbeddedBroker(folder.resolve("kafka"), port, secured);
        InProcessFleet fleet = new InProcessFleet(folder, settings)) {
      fleet.startAll();
      fleet.run(Gauges.batchSpec("gauges", file, true, false, ""));
      fleet.published("gauges").assertHolds(LongStream.range(0, 1_000));

      Files.writeString(folder.resolve("password"), "hunter2");
      try (Broker wrong = new Broker(fleet.fleet().settings())) {
        assertThatThrownBy(() -> wrong.describe(List.of("any")))
            .hasMessageContaining("Authentication failed")
            .hasMessageNotContaining("hunter2");
      }
    }
  }

  /** One certificate serves as the broker's, the client's and their authority. */
  private Path selfSignedKeyStore() throws Exception {
    Path file = folder.resolve("keys.p12");
    List<String> keytool =
        Lists.newArrayList(
            Path.of(System.getProperty("java.home"), "bin/keytool").toString(),
            "-keystore",
            file.toString());
    keytool.addAll(
        Splitter.on(' ')
            .splitToList(
                "-genkeypair -alias test -keyalg RSA -storepass changeit -dname CN=test -ext san=ip:127.0.0.1"));
    assertThat(Checkout.start(new ProcessBuilder(keytool), "keytool").waitFor()).isZero();
    KeyStore keys = KeyStore.getInstance(file.toFile(), "changeit".toCharArray());
    writePem("certificate.pem", "CERTIFICATE", keys.getCertificate("test").getEncoded());
    writePem("key.pem", "PRIVATE KEY", keys.getKey("test", "changeit".toCharArray()).getEncoded());
    return file;
  }

  private void writePem(String name, String label, byte[] content) throws IOException {
    Files.writeString(
        folder.resolve(name),
        "-----BEGIN %s-----%n%s%n-----END %1$s-----%n"
            .formatted(label, Base64.getMimeEncoder().encodeToString(content)));
  }
}
