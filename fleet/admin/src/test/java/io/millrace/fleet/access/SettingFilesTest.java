package io.millrace.fleet.access;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.fleet.settings.FleetSettings;
import io.smallrye.config.ConfigMappings;
import io.smallrye.config.PropertiesConfigSource;
import io.smallrye.config.SmallRyeConfig;
import io.smallrye.config.SmallRyeConfigBuilder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** What the settings name is outside every root. */
class SettingFilesTest {
  @TempDir private Path folder;

  /** Taken from the interface, so that a new setting cannot be overlooked. */
  static Stream<String> ownSettings() {
    return ConfigMappings.getProperties(ConfigMappings.ConfigClass.configClass(FleetSettings.class))
        .keySet()
        .stream()
        .filter(name -> name.matches(".*-(file|dir|storage)"));
  }

  @ParameterizedTest
  @MethodSource("ownSettings")
  void norIsItReachedThroughALinkOrByBeingNamedAsARoot(String setting) throws IOException {
    Path secret = Files.createFile(folder.resolve("secret"));
    FileRoots roots =
        roots(Map.of(setting, secret.toString(), "millrace.file-roots", folder + "," + secret));

    assertThat(roots.hold(secret)).isFalse();
    assertThat(roots.holdingTargets())
        .accepts(Files.createFile(folder.resolve("events")))
        .rejects(
            Files.createSymbolicLink(folder.resolve("soft"), secret),
            Files.createLink(folder.resolve("hard"), secret));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          millrace.client-properties.ssl.keystore.location | FILE
          millrace.client-properties.sasl.jaas.config | Krb5LoginModule required keyTab="FILE" password="hunter2";
          millrace.client-properties.sasl.oauthbearer.token.endpoint.url | file://FILE
          millrace.storage.credentials | FILE
          millrace.druid.metadata-url | jdbc:postgresql://db/druid?password=hunter2&sslkey=FILE
          quarkus.http.ssl.certificate.key-files | /absent,FILE
          quarkus.tls.key-store.p12.path | FILE
          javax.net.ssl.keyStore | FILE
          java.security.auth.login.config | =FILE
          AWS_WEB_IDENTITY_TOKEN_FILE | FILE
          HADOOP_CONF_DIR | FILE
          """)
  void aFileInFreeTextIsFoundAndNoPasswordIsKept(String setting, String value) throws IOException {
    Path secret = Files.createFile(folder.resolve("secret"));
    FileRoots roots =
        roots(
            Map.of(setting, value.replace("FILE", secret.toString()), "millrace.file-roots", "/"));

    assertThat(roots.hold(secret)).isFalse();
    assertThat(roots.hold(folder.resolve("events"))).isTrue();
    assertThat(roots.entries().toString()).doesNotContain("hunter2");
    assertThat(roots.refusal("other")).doesNotContain(secret.toString());
  }

  @Test
  void aTokenThatIsALinkTakesItsTargetOut() throws IOException {
    Path tokens = Files.createDirectory(folder.resolve("tokens"));
    Path token = Files.createFile(folder.resolve("token"));
    Files.createSymbolicLink(tokens.resolve("write"), token);

    FileRoots roots =
        roots(Map.of("millrace.api-tokens-dir", tokens.toString(), "millrace.file-roots", "/"));

    assertThat(roots.holdTargetOf(token)).isFalse();
  }

  @Test
  void theFilesThatSettingsAreReadFromAreTakenOut() throws IOException {
    Path file = Files.writeString(folder.resolve("my fleet.properties"), "millrace.file-roots=/");
    FileRoots roots =
        roots(
            new SmallRyeConfigBuilder()
                .withSources(new PropertiesConfigSource(file.toUri().toURL())));

    assertThat(List.of(file.toString(), ".env", "config/application.properties", "/proc/1/environ"))
        .noneMatch(name -> roots.hold(Path.of(name).toAbsolutePath()));
    assertThat(roots.hold(folder.resolve("events"))).isTrue();
  }

  @ParameterizedTest
  @CsvSource({"127.0.0.1,true", "localhost,true", "0.0.0.0,false", "10.0.0.7,false"})
  void onlyOnLoopbackIsThereADefaultRoot(String host, boolean held) {
    assertThat(roots(Map.of("quarkus.http.host", host)).hold(Path.of("a.csv").toAbsolutePath()))
        .isEqualTo(held);
  }

  private static FileRoots roots(Map<String, String> settings) {
    return roots(
        new SmallRyeConfigBuilder().withSources(new PropertiesConfigSource(settings, "test", 500)));
  }

  private static FileRoots roots(SmallRyeConfigBuilder builder) {
    SmallRyeConfig config = builder.withMapping(FleetSettings.class).build();
    return FileRoots.of(config.getConfigMapping(FleetSettings.class), config);
  }
}
