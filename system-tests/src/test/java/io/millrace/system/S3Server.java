package io.millrace.system;

import io.millrace.storage.DeepStorage;
import io.millrace.storage.StorageProvider;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import software.amazon.awssdk.services.s3.S3Configuration;
import software.amazon.awssdk.services.s3.presigner.S3Presigner;

/**
 * A real S3 server, S3Proxy, on loopback. It checks signatures, and keeps each bucket in a folder.
 */
final class S3Server implements AutoCloseable {
  private final Path folder;
  private final int port = Checkout.freePort();
  private Process process;

  S3Server(Path folder) {
    this.folder = folder;
    start();
  }

  void start() {
    process =
        Checkout.start(
            Checkout.java(
                "-Ds3proxy.endpoint=" + endpoint(),
                "-Ds3proxy.authorization=aws-v2-or-v4",
                "-Ds3proxy.identity=" + System.getenv("AWS_ACCESS_KEY_ID"),
                "-Ds3proxy.credential=" + System.getenv("AWS_SECRET_ACCESS_KEY"),
                "-Djclouds.provider=filesystem",
                "-Djclouds.identity=local",
                "-Djclouds.credential=local",
                "-Djclouds.filesystem.basedir=" + folder,
                "-jar",
                "target/dependency/s3proxy.jar",
                "--properties",
                "/dev/null"),
            "s3");
    Checkout.eventually("S3").until(() -> new Api(port).get("/healthz").statusCode() == 200);
  }

  String endpoint() {
    return "http://127.0.0.1:" + port;
  }

  /** An address that lets anyone get an object for an hour. */
  static String signed(String endpoint, String bucket, String key) {
    try (S3Presigner signer =
        S3Presigner.builder()
            .endpointOverride(URI.create(endpoint))
            .serviceConfiguration(
                S3Configuration.builder()
                    .pathStyleAccessEnabled(true)
                    .checksumValidationEnabled(false)
                    .build())
            .build()) {
      return signer
          .presignGetObject(
              get ->
                  get.signatureDuration(Duration.ofHours(1))
                      .getObjectRequest(object -> object.bucket(bucket).key(key)))
          .url()
          .toString();
    }
  }

  long size(String bucket, String key) {
    return folder.resolve(bucket).resolve(key).toFile().length();
  }

  /** The environment that points a service at a bucket and prefix. */
  Map<String, String> settings(String location) {
    return Map.of(
        "MILLRACE_DEEP_STORAGE",
        "s3://" + location,
        "MILLRACE_STORAGE_ENDPOINT",
        endpoint(),
        "MILLRACE_STORAGE_CREATE_BUCKET",
        "true");
  }

  DeepStorage open(String location) {
    return StorageProvider.open(
        "s3://" + location,
        Map.of("endpoint", endpoint(), "create.bucket", "true"),
        List.of(getClass().getClassLoader()));
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
