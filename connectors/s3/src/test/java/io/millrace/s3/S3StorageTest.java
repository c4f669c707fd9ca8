package io.millrace.s3;

import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.millrace.storage.DeepStorage;
import java.io.ByteArrayInputStream;
import java.net.URI;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;

/** No request is ever sent, since none can be signed. */
class S3StorageTest {
  @AutoClose
  private final DeepStorage storage =
      new S3Storage(
          S3Client.builder()
              .endpointOverride(URI.create("http://127.0.0.1:1"))
              .forcePathStyle(true)
              .region(Region.US_EAST_1)
              .credentialsProvider(
                  () -> {
                    throw new IllegalStateException("no credentials");
                  })
              .build(),
          "segments",
          "",
          false);

  @ParameterizedTest
  @ValueSource(ints = {1, 9 << 20})
  void anUploadWithoutCredentialsIsAFailureOfStorage(int size) {
    assertThatIOException()
        .isThrownBy(
            () ->
                storage.write(
                    "weir/index.zip", new ByteArrayInputStream(new byte[size])::transferTo))
        .havingRootCause()
        .withMessage("no credentials");
  }

  @Test
  void soIsAnyOtherRequest() {
    assertThatIOException().isThrownBy(() -> storage.delete("weir/index.zip"));
    assertThatIOException().isThrownBy(() -> storage.list("weir"));
  }

  @Test
  void aFaultOfTheContentIsNot() {
    DeepStorage.Content<String> faulty =
        out -> {
          throw new IllegalStateException("a bad block");
        };
    assertThatIllegalStateException()
        .isThrownBy(() -> storage.write("weir/index.zip", faulty))
        .withMessage("a bad block");
  }
}
