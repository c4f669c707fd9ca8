package io.millrace.system.connectors;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.dialect.CompiledSpec;
import io.millrace.plugin.Plugins;
import io.millrace.spec.Redaction;
import io.millrace.spec.SinkType;
import io.millrace.spec.SpecException;
import io.millrace.storage.StorageProvider;
import io.millrace.system.fixtures.Gauges;
import io.millrace.system.fixtures.InProcessFleet;
import io.millrace.system.fixtures.PluginJar;
import io.millrace.system.fixtures.Published;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.stream.LongStream;
import org.apache.commons.lang3.StringUtils;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The example plugin, the sink of the manual and a deep storage, each loaded from a plugins folder.
 */
class PluginsTest {
  private static final Path CHECKOUT = Path.of(System.getProperty("millrace-checkout"));
  private static final Path EXAMPLE = CHECKOUT.resolve("examples/plugin");
  private static final String READINGS =
      "ts=1000 site=weir litres=17\nno pairs\nts=2000 site=mill litres=4\n";

  /** Written for the first release, with only the methods that it required. It must not change. */
  private static final String ATTIC =
      """
      import io.millrace.storage.*;
      import java.io.*;
      import java.nio.file.*;
      import java.util.*;
      public class Attic implements StorageProvider {
        public String scheme() { return "attic"; }
        public DeepStorage open(java.net.URI location, Map<String, String> options) {
          Path root = Path.of(location.getPath());
          return new DeepStorage() {
            public <T> T write(String path, Content<T> content) throws IOException {
              Path part = Files.createTempFile(root.getParent(), "part", "");
              T result;
              try (OutputStream out = Files.newOutputStream(part)) { result = content.writeTo(out); }
              Files.createDirectories(root.resolve(path).getParent());
              Files.move(part, root.resolve(path), StandardCopyOption.ATOMIC_MOVE);
              return result;
            }
            public InputStream open(String path) throws IOException { return Files.newInputStream(root.resolve(path)); }
            public List<String> list(String folder) {
              String[] names = root.resolve(folder).toFile().list();
              return names == null ? List.of() : List.of(names);
            }
            public void delete(String path) throws IOException { Files.deleteIfExists(root.resolve(path)); }
            public int zipLevel() { return 1; }
          };
        }
      }""";

  private static Path plugins;
  private static String spec;

  @BeforeAll
  static void buildExample(@TempDir Path folder) throws IOException {
    plugins =
        PluginJar.build(
            folder, EXAMPLE.resolve("src/main/java"), EXAMPLE.resolve("src/main/resources"));
    spec = Files.readString(EXAMPLE.resolve("logger.json"));
  }

  @Test
  void aJobReadsItsSourceInItsFormatOnceTheHostIsAllowed(@TempDir Path folder) throws IOException {
    try (ServerSocket logger = new ServerSocket(0, 5, InetAddress.getByName("127.0.0.1"));
        InProcessFleet fleet =
            new InProcessFleet(folder, Map.of("plugins-dir", plugins.toString()))) {
      new Thread(() -> serve(logger)).start();
      String address = "127.0.0.1:" + logger.getLocalPort();
      String job = spec.replace("127.0.0.1:4001", address);
      assertThatThrownBy(() -> fleet.submitOverApi(job))
          .isInstanceOf(SpecException.class)
          .hasMessageContainingAll("ioConfig.inputSource.address", "allowed-hosts");

      fleet.set("allowed-hosts", address);
      fleet.startAll();
      fleet.finish(fleet.submitOverApi(job).id());

      assertThat(fleet.rows("gauges"))
          .hasSize(2)
          .anyMatch(row -> row.matches(".*weir.*17.*"))
          .anyMatch(row -> row.matches(".*mill.*4.*"));
      assertThat(fleet.awaitPublished("gauges", 3).rejected()).isOne();
      assertThat(fleet.fleet().specs().refresh())
          .singleElement()
          .satisfies(
              stored ->
                  assertThat(stored.shown().at("/spec/ioConfig/inputSource/pin").toString())
                      .contains(Redaction.HIDDEN)
                      .doesNotContain("8642"));
    }
  }

  @Test
  void aSecretIsHiddenWhateverItsKeyAndMustThenBeWrittenAgain() {
    CompiledSpec compiled = compile(spec);
    assertThat(compiled.toString()).doesNotContain("8642");
    assertThat(compiled.pipeline().toString()).doesNotContain("8642");
    assertThatThrownBy(() -> compile(compiled.toString()))
        .hasMessageContainingAll("inputSource.pin", "write the secret again");
  }

  @Test
  void aRefusalNamesThePathAndAnUnknownTypeListsTheKnownOnes() {
    assertThatThrownBy(() -> compile(spec.replace(":4001", ":port")))
        .hasMessageStartingWith("$.spec.ioConfig.inputSource.address");
    assertThatThrownBy(() -> compile(spec.replace("\"pin\"", "\"code\"")))
        .hasMessageContainingAll("inputSource.pin", "is required");
    assertThatThrownBy(() -> compile(spec.replace("logger", "lodger")))
        .hasMessageEndingWith(
            "use combining, druid, hbase, hdfs, http, inline, kudu, local, logger, s3 or sql");
  }

  @Test
  void theSinkOfTheManualTakesRowsInAFolderThatIsAllowed(@TempDir Path folder) throws IOException {
    String code =
        StringUtils.substringBetween(
            StringUtils.substringAfter(
                Files.readString(CHECKOUT.resolve("docs/plugins.md")), "## A sink"),
            "```java",
            "```");
    Path own = PluginJar.of(folder, SinkType.class, "FilePerRow", code);
    Path out = Files.createDirectory(folder.resolve("out")).toRealPath();
    String job =
        Gauges.sinkSpec(
            "index_parallel",
            "gauges",
            "'inputSource':{'type':'inline','data':'{\\'id\\':7,\\'text\\':\\'weir\\'} {\\'text\\':\\'no id\\'}'}",
            "'type':'filePerRow','path':'" + out + "'");
    try (InProcessFleet fleet = new InProcessFleet(folder, Map.of("plugins-dir", own.toString()))) {
      assertThatThrownBy(() -> fleet.submitOverApi(job))
          .hasMessageContainingAll("ioConfig.sink.path", "output-roots");

      fleet.set("output-roots", out.toString());
      fleet.startAll();
      fleet.finish(fleet.submitOverApi(job).id());

      assertThat(out.resolve("7")).hasContent("weir");
      assertThat(fleet.awaitPublished("gauges", 2).rejected()).isOne();
    }
  }

  @Test
  void aPluginCanAddAKindOfStorage(@TempDir Path folder) throws IOException {
    Path own = PluginJar.of(folder, StorageProvider.class, "Attic", ATTIC);
    Path attic = folder.resolve("attic");
    Map<String, String> settings =
        Map.of("plugins-dir", own.toString(), "deep-storage", "attic://" + attic);
    Path file = Files.write(folder.resolve("events.json"), Gauges.events(0, 100));

    try (InProcessFleet fleet = new InProcessFleet(folder, settings)) {
      fleet.startAll();
      fleet.run(Gauges.batchSpec("gauges", file, true, false, ""));
    }

    Published.read(attic, "gauges").assertHolds(LongStream.range(0, 100));
  }

  @Test
  void aBrokenPluginFailsOnlyTheSpecsThatNeedItAndIsNamed(@TempDir Path folder) throws IOException {
    Plugins broken =
        Plugins.in(
            Optional.of(PluginJar.of(folder, SinkType.class, "NoSink", "public class NoSink {}")));
    String source = "'inputSource':{'type':'inline','data':''}";
    String builtIn =
        Gauges.sinkSpec("index_parallel", "gauges", source, "'type':'local','path':'out'");

    assertThat(CompiledSpec.read(builtIn, folder, broken).pipeline().hasSink()).isTrue();
    assertThatThrownBy(() -> CompiledSpec.read(builtIn.replace("local", "own"), folder, broken))
        .isInstanceOf(SpecException.class)
        .hasMessageContainingAll(
            "use hbase, hdfs, kudu, local, solr or sql", "own.jar cannot be loaded", "NoSink");
  }

  private static CompiledSpec compile(String text) {
    return CompiledSpec.read(text, Path.of(""), Plugins.in(Optional.of(plugins)));
  }

  private static void serve(ServerSocket logger) {
    while (!logger.isClosed()) {
      try (Socket client = logger.accept()) {
        if ("8642"
            .equals(
                new BufferedReader(new InputStreamReader(client.getInputStream(), UTF_8))
                    .readLine())) {
          client.getOutputStream().write(READINGS.getBytes(UTF_8));
        }
      } catch (IOException expected) {
        // The test has ended, or the reader has hung up.
      }
    }
  }
}
