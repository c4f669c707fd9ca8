package io.millrace.s3;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.CompletedPart;
import software.amazon.awssdk.utils.Md5Utils;

/**
 * One object, sent a part at a time as it is written. Closed before it is complete, it leaves
 * nothing.
 */
final class Upload extends OutputStream {
  private static final Logger LOG = LoggerFactory.getLogger(Upload.class);

  /** S3 takes up to 10,000 parts, each but the last of at least 5 MiB. */
  private static final int PART_BYTES = 8 << 20;

  private final S3Client s3;
  private final String bucket;
  private final String key;
  private final Part part = new Part();
  private final List<CompletedPart> sent = new ArrayList<>();
  private @Nullable String openUploadId;

  Upload(S3Client s3, String bucket, String key) {
    this.s3 = s3;
    this.bucket = bucket;
    this.key = key;
  }

  @Override
  public void write(int value) {
    write(new byte[] {(byte) value}, 0, 1);
  }

  @Override
  public void write(byte[] bytes, int offset, int length) {
    for (int done = 0; done < length; ) {
      if (part.size() == PART_BYTES) {
        sendPart();
      }
      int count = Math.min(length - done, PART_BYTES - part.size());
      part.write(bytes, offset + done, count);
      done += count;
    }
  }

  void complete() {
    if (openUploadId == null) {
      Requests.send(
          () ->
              s3.putObject(put -> put.bucket(bucket).key(key).contentMD5(part.md5()), part.body()));
      return;
    }
    sendPart();
    Requests.send(
        () ->
            s3.completeMultipartUpload(
                complete ->
                    complete
                        .bucket(bucket)
                        .key(key)
                        .uploadId(openUploadId)
                        .multipartUpload(parts -> parts.parts(sent))));
    openUploadId = null;
  }

  @Override
  public void close() {
    if (openUploadId != null) {
      try {
        Requests.send(
            () ->
                s3.abortMultipartUpload(
                    abort -> abort.bucket(bucket).key(key).uploadId(openUploadId)));
      } catch (SdkException e) {
        LOG.debug("cannot abort the upload of {}", key, e);
      }
    }
  }

  private void sendPart() {
    if (openUploadId == null) {
      openUploadId =
          Requests.send(() -> s3.createMultipartUpload(create -> create.bucket(bucket).key(key)))
              .uploadId();
    }
    int number = sent.size() + 1;
    String tag =
        Requests.send(
                () ->
                    s3.uploadPart(
                        put ->
                            put.bucket(bucket)
                                .key(key)
                                .uploadId(openUploadId)
                                .partNumber(number)
                                .contentMD5(part.md5()),
                        part.body()))
            .eTag();
    sent.add(CompletedPart.builder().partNumber(number).eTag(tag).build());
    part.reset();
  }

  /** Held in memory, so that the SDK can send it again. */
  private static final class Part extends ByteArrayOutputStream {
    String md5() {
      return Md5Utils.md5AsBase64(Arrays.copyOf(buf, count));
    }

    RequestBody body() {
      return RequestBody.fromContentProvider(
          () -> new ByteArrayInputStream(buf, 0, count), count, "application/octet-stream");
    }
  }
}
