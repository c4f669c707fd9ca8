package io.millrace.system.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.catalog.Manifests;
import io.millrace.storage.DeepStorage;
import io.millrace.storage.StorageProvider;
import io.millrace.system.fixtures.S3Server;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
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
}
