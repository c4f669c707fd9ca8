package io.millrace.system.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.catalog.Manifests;
import io.millrace.storage.DeepStorage;
import io.millrace.storage.StorageProvider;
import io.millrace.system.fixtures.Gauges;
import io.millrace.system.fixtures.InProcessFleet;
import io.millrace.system.fixtures.Published;
import io.millrace.system.fixtures.S3Server;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.jar.JarOutputStream;
import java.util.stream.LongStream;
import java.util.zip.ZipEntry;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StorageTest {
  @TempDir private static Path buckets;
  private static S3Server s3;

  @BeforeAll
  static void start() {
    s3 = new S3Server(buckets);
  }

  @AfterAll
  static void stop() {
    s3.close();
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 8 << 20, (8 << 20) + 1, 20_000_000})
  void s3KeepsObjectsOfOnePartAndOfSeveral(int size) throws IOException {
    byte[] content = new byte[size];
    new Random(size).nextBytes(content);
    try (DeepStorage storage = s3.open("sizes/under/prefix")) {
      storage.write("weir/index.zip", out -> new ByteArrayInputStream(content).transferTo(out));

      assertThat(storage.open("weir/index.zip")).hasBinaryContent(content);
      assertThat(buckets.resolve("sizes/under/prefix/weir/index.zip")).hasSize(size);
    }
  }

  @Test
  void s3ListsPastOnePageAndDeletes() throws IOException {
    try (DeepStorage storage = s3.open("pages")) {
      storage.write("folder/deeper/file", out -> "");
      for (int file = 0; file < 1_100; file++) {
        Files.createFile(buckets.resolve("pages/folder/" + file));
      }

      storage.delete("folder/7");

      assertThat(storage.list("folder")).hasSize(1_099).contains("1099").doesNotContain("7");
      assertThatThrownBy(() -> storage.open("folder/7")).isInstanceOf(NoSuchFileException.class);
    }
  }

  @Test
  void aFailedUploadLeavesNoObject() throws IOException {
    try (DeepStorage storage = s3.open("failures")) {
      DeepStorage.Content<String> failing =
          out -> {
            out.write(new byte[10 << 20]);
            throw new IOException("the source failed");
          };

      assertThatThrownBy(() -> storage.write("weir/index.zip", failing))
          .hasMessage("the source failed");
      assertThat(storage.list("weir")).isEmpty();
    }
  }

  @Test
  void aMissingBucketIsAFailureAndNotAnEmptyCatalog() {
    try (DeepStorage storage =
        StorageProvider.open(
            "s3://absent",
            Map.of("endpoint", s3.endpoint()),
            List.of(getClass().getClassLoader()))) {
      assertThatThrownBy(() -> new Manifests(storage).load("weir"))
          .isInstanceOf(IOException.class)
          .isNotInstanceOf(NoSuchFileException.class);
    }
  }

  @Test
  void aPluginCanAddAKindOfStorage(@TempDir Path folder) throws IOException {
    Path plugins = Files.createDirectory(folder.resolve("plugins"));
    writePlugin(folder, plugins.resolve("attic.jar"));
    Path attic = folder.resolve("attic");
    Map<String, String> settings =
        Map.of("plugins-dir", plugins.toString(), "deep-storage", "attic://" + attic);
    Path file = Files.write(folder.resolve("events.json"), Gauges.events(0, 100));

    try (InProcessFleet fleet = new InProcessFleet(folder, settings)) {
      fleet.startAll();
      fleet.run(Gauges.batchSpec("gauges", file, true, false, ""));
    }

    Published.read(attic, "gauges").assertHolds(LongStream.range(0, 100));
  }

  private static void writePlugin(Path folder, Path jar) throws IOException {
    Path source =
        Files.writeString(
            folder.resolve("Attic.java"),
            """
            import io.millrace.storage.*;
            public class Attic implements StorageProvider {
              public String scheme() { return "attic"; }
              public DeepStorage open(java.net.URI location, java.util.Map<String, String> options) {
                return new LocalStorage(java.nio.file.Path.of(location.getPath()));
              }
            }""");
    assertThat(
            ToolProvider.getSystemJavaCompiler()
                .run(null, null, null, "-proc:none", source.toString()))
        .isZero();
    try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(jar))) {
      out.putNextEntry(new ZipEntry("Attic.class"));
      Files.copy(folder.resolve("Attic.class"), out);
      out.putNextEntry(new ZipEntry("META-INF/services/" + StorageProvider.class.getName()));
      out.write("Attic".getBytes(UTF_8));
    }
  }
}
