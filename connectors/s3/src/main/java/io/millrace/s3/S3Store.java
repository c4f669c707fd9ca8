package io.millrace.s3;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Strings;
import com.google.common.base.Throwables;
import com.google.common.collect.Iterables;
import io.millrace.chunk.BadInputException;
import io.millrace.chunk.FileStore;
import io.millrace.chunk.StartOverException;
import io.millrace.chunk.UnreachableException;
import io.millrace.pipeline.Login;
import io.millrace.source.Download;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.commons.lang3.StringUtils;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.core.ResponseInputStream;
import software.amazon.awssdk.core.exception.ApiCallAttemptTimeoutException;
import software.amazon.awssdk.core.exception.SdkClientException;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.GetObjectResponse;
import software.amazon.awssdk.services.s3.model.HeadObjectResponse;
import software.amazon.awssdk.services.s3.model.S3Exception;

/** Objects in S3. As in Druid, an empty one under a prefix is passed over. */
final class S3Store implements FileStore {
  private static final int NOT_FOUND = 404;
  private static final int PRECONDITION_FAILED = 412;

  private final S3Source source;
  private final PathMatcher glob;
  private final S3Client s3;

  /** The fleet's own options apply unless the spec names another endpoint. */
  S3Store(S3Source source, Map<String, String> fleetOptions) {
    this.source = source;
    glob =
        FileSystems.getDefault().getPathMatcher("glob:" + requireNonNullElse(source.glob(), "**"));
    Map<String, String> options = new HashMap<>(fleetOptions);
    if (source.options().containsKey("endpoint")) {
      options.remove("path.style");
    }
    options.putAll(source.options());
    Login login = source.login();
    s3 =
        S3Provider.client(
            options,
            login == null
                ? null
                : AwsBasicCredentials.create(login.name().reveal(), login.password().reveal()));
  }

  @Override
  public List<Entry> list() {
    Map<String, Entry> files = new TreeMap<>();
    for (URI uri : Iterables.concat(source.objects(), source.prefixes())) {
      try {
        (source.objects().contains(uri) ? object(uri) : under(uri))
            .forEach(file -> files.put(file.name(), file));
      } catch (SdkException e) {
        throw new BadInputException(
            "cannot list " + name(uri, key(uri)) + ": " + failure(e).getMessage());
      }
    }
    if (files.isEmpty()) {
      throw new BadInputException(
          "no object is under "
              + source.prefixes()
              + (source.glob() == null ? "" : " and matches \"" + source.glob() + "\""));
    }
    return List.copyOf(files.values());
  }

  @Override
  public InputStream open(Entry file, long offset, long end) {
    String address = StringUtils.substringAfter(file.name(), "s3://");
    try {
      ResponseInputStream<GetObjectResponse> body =
          s3.getObject(
              get ->
                  get.bucket(StringUtils.substringBefore(address, "/"))
                      .key(StringUtils.substringAfter(address, "/"))
                      .ifMatch(requireNonNull(file.remote()).version())
                      .range(FileStore.range(offset, end)));
      return new Download(body, body::abort);
    } catch (SdkException e) {
      throw e instanceof S3Exception refusal
              && (refusal.statusCode() == PRECONDITION_FAILED || refusal.statusCode() == NOT_FOUND)
          ? new StartOverException("it has changed since it was listed")
          : failure(e);
    }
  }

  @Override
  public void close() {
    s3.close();
  }

  private List<Entry> object(URI uri) {
    if (!glob.matches(Path.of(key(uri)))) {
      return List.of();
    }
    HeadObjectResponse head = s3.headObject(get -> get.bucket(uri.getAuthority()).key(key(uri)));
    return List.of(
        new Entry(name(uri, key(uri)), head.contentLength(), new Remote(0, head.eTag(), true)));
  }

  private List<Entry> under(URI prefix) {
    return s3
        .listObjectsV2Paginator(list -> list.bucket(prefix.getAuthority()).prefix(key(prefix)))
        .contents()
        .stream()
        .filter(
            object ->
                object.size() > 0
                    && !object.key().endsWith("/")
                    && glob.matches(Path.of(object.key())))
        .map(
            object ->
                new Entry(
                    name(prefix, object.key()), object.size(), new Remote(0, object.eTag(), true)))
        .toList();
  }

  private static BadInputException failure(SdkException e) {
    if (e instanceof S3Exception refusal) {
      String cause =
          refusal.statusCode() == NOT_FOUND
              ? "it does not exist"
              : "S3 answered "
                  + refusal.statusCode()
                  + " "
                  + Strings.nullToEmpty(refusal.awsErrorDetails().errorCode());
      return refusal.statusCode() >= 500
          ? new UnreachableException(cause)
          : new BadInputException(cause.strip());
    }
    boolean network =
        e instanceof SdkClientException
            && Throwables.getCausalChain(e).stream().anyMatch(IOException.class::isInstance);
    String cause =
        StringUtils.substringBefore(String.valueOf(e.getMessage()), " AwsCredentialsProviderChain");
    return network || e instanceof ApiCallAttemptTimeoutException
        ? new UnreachableException(cause)
        : new BadInputException(cause);
  }

  private static String key(URI uri) {
    return uri.getPath().substring(1);
  }

  private static String name(URI inBucket, String key) {
    return "s3://" + inBucket.getAuthority() + "/" + key;
  }
}
