package io.millrace.s3;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.storage.DeepStorage;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.NoSuchFileException;
import java.util.List;
import java.util.function.Supplier;
import org.apache.commons.io.output.CloseShieldOutputStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.BucketAlreadyOwnedByYouException;
import software.amazon.awssdk.services.s3.model.NoSuchBucketException;
import software.amazon.awssdk.services.s3.model.NoSuchKeyException;

/** The objects under one prefix of a bucket. */
final class S3Storage implements DeepStorage {
  private static final Logger LOG = LoggerFactory.getLogger(S3Storage.class);

  private final S3Client s3;
  private final String bucket;
  private final String prefix;
  private final boolean createBucket;

  private interface Request<T> {
    T send() throws IOException;
  }

  S3Storage(S3Client s3, String bucket, String prefix, boolean createBucket) {
    this.s3 = s3;
    this.bucket = bucket;
    this.prefix = prefix;
    this.createBucket = createBucket;
  }

  @Override
  public <T> T write(String path, Content<T> content) throws IOException {
    return inBucket(
        path,
        () -> {
          try (Upload upload = new Upload(s3, bucket, prefix + path)) {
            T result = content.writeTo(CloseShieldOutputStream.wrap(upload));
            upload.complete();
            return result;
          }
        });
  }

  @Override
  public InputStream open(String path) throws IOException {
    return send(path, () -> s3.getObject(get -> get.bucket(bucket).key(prefix + path)));
  }

  @Override
  public List<String> list(String folder) throws IOException {
    String start = prefix + folder + "/";
    return send(
        folder,
        () ->
            s3
                .listObjectsV2Paginator(list -> list.bucket(bucket).prefix(start).delimiter("/"))
                .contents()
                .stream()
                .map(object -> object.key().substring(start.length()))
                .toList());
  }

  @Override
  public InputStream open(ObjectNode loadSpec) throws IOException {
    if (!loadSpec.path("type").asText().equals("s3_zip")) {
      return DeepStorage.super.open(loadSpec);
    }
    return new S3Storage(s3, loadSpec.path("bucket").asText(), "", false)
        .open(loadSpec.path("key").asText());
  }

  @Override
  public List<Entry> walk(String folder) throws IOException {
    return send(
        folder,
        () ->
            s3
                .listObjectsV2Paginator(list -> list.bucket(bucket).prefix(prefix + folder + "/"))
                .contents()
                .stream()
                .map(
                    object ->
                        new Entry(object.key().substring(prefix.length()), object.lastModified()))
                .toList());
  }

  @Override
  public List<String> folders() throws IOException {
    return send(
        "",
        () ->
            s3
                .listObjectsV2Paginator(list -> list.bucket(bucket).prefix(prefix).delimiter("/"))
                .commonPrefixes()
                .stream()
                .map(
                    folder ->
                        folder.prefix().substring(prefix.length(), folder.prefix().length() - 1))
                .toList());
  }

  @Override
  public String location(String path) {
    return "s3://" + bucket + "/" + prefix + path;
  }

  @Override
  public ObjectNode loadSpec(String path) {
    return JsonNodeFactory.instance
        .objectNode()
        .put("type", "s3_zip")
        .put("bucket", bucket)
        .put("key", prefix + path)
        .put("S3Schema", "s3n");
  }

  @Override
  public void delete(String path) throws IOException {
    send(path, () -> s3.deleteObject(delete -> delete.bucket(bucket).key(prefix + path)));
  }

  /** Level 1 halves what is sent and kept, at a third of the CPU of the usual level 6. */
  @Override
  public int zipLevel() {
    return 1;
  }

  @Override
  public void close() {
    s3.close();
  }

  private <T> T send(String path, Supplier<T> request) throws IOException {
    return inBucket(path, () -> Requests.send(request));
  }

  private <T> T inBucket(String path, Request<T> request) throws IOException {
    try {
      try {
        return request.send();
      } catch (NoSuchBucketException e) {
        if (!createBucket) {
          throw e;
        }
        create();
        return request.send();
      }
    } catch (NoSuchKeyException e) {
      throw new NoSuchFileException(location(path));
    } catch (SdkException e) {
      throw new IOException(location(path), e);
    }
  }

  private void create() {
    try {
      Requests.send(() -> s3.createBucket(create -> create.bucket(bucket)));
    } catch (BucketAlreadyOwnedByYouException e) {
      LOG.debug("another replica has created {}", bucket, e);
    }
  }
}
