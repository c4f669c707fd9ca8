package io.millrace.s3;

import com.google.common.base.CharMatcher;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import io.millrace.storage.DeepStorage;
import io.millrace.storage.StorageProvider;
import java.net.URI;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.awscore.retry.AwsRetryStrategy;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.checksums.ResponseChecksumValidation;
import software.amazon.awssdk.core.exception.SdkClientException;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.S3ClientBuilder;

/** Opens {@code s3://bucket/prefix}. Credentials come from the AWS SDK's default chain. */
public final class S3Provider implements StorageProvider {
  private static final ImmutableSet<String> OPTIONS =
      ImmutableSet.of("endpoint", "region", "path.style", "create.bucket");

  /** Long enough for one part on a slow link. */
  private static final Duration ATTEMPT_TIMEOUT = Duration.ofSeconds(30);

  @Override
  public String scheme() {
    return "s3";
  }

  @Override
  public DeepStorage open(URI location, Map<String, String> options) {
    Set<String> unknown = Sets.difference(options.keySet(), OPTIONS);
    if (!unknown.isEmpty()) {
      throw new IllegalArgumentException("S3 has the options " + OPTIONS + ", but not " + unknown);
    }
    if (location.getAuthority() == null || location.getAuthority().contains("@")) {
      throw new IllegalArgumentException(
          "an S3 location is s3://bucket/prefix, with no credentials in it");
    }
    String prefix = CharMatcher.is('/').trimFrom(location.getPath());
    return new S3Storage(
        client(options, null),
        location.getAuthority(),
        prefix.isEmpty() ? "" : prefix + "/",
        Boolean.parseBoolean(options.get("create.bucket")));
  }

  /** Without credentials, it has those of the default chain. */
  public static S3Client client(Map<String, String> options, @Nullable AwsCredentials credentials) {
    String endpoint = options.get("endpoint");
    S3ClientBuilder builder =
        S3Client.builder()
            // Stores other than Amazon's seldom have a host name for each bucket.
            .forcePathStyle(
                Boolean.parseBoolean(
                    options.getOrDefault("path.style", String.valueOf(endpoint != null))))
            // Every upload carries Content-MD5 instead, which all such stores check.
            .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
            .responseChecksumValidation(ResponseChecksumValidation.WHEN_REQUIRED)
            .overrideConfiguration(
                config ->
                    config
                        .apiCallAttemptTimeout(ATTEMPT_TIMEOUT)
                        .retryStrategy(AwsRetryStrategy.standardRetryStrategy()));
    if (credentials != null) {
      builder.credentialsProvider(StaticCredentialsProvider.create(credentials));
    }
    if (endpoint != null) {
      builder.endpointOverride(URI.create(endpoint));
    }
    if (options.containsKey("region")) {
      builder.region(Region.of(options.get("region")));
    }
    try {
      return builder.build();
    } catch (SdkClientException e) {
      throw new IllegalArgumentException(
          "S3 needs a region: set the option region, or AWS_REGION", e);
    }
  }
}
