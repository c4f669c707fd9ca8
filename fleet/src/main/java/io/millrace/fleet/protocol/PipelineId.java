package io.millrace.fleet.protocol;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Strings;
import io.millrace.storage.SafeNames;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A batch job, or with no job the stream of a datasource. */
public record PipelineId(String datasource, @Nullable String job) {
  public static final String PULL = "pull";
  public static final String REPLAY = "replay";
  private static final String ATTEMPT = "_try";
  private static final Pattern LATER_ATTEMPT = Pattern.compile(ATTEMPT + "(\\d+)$");

  public static PipelineId stream(String datasource) {
    return new PipelineId(datasource, null);
  }

  public static PipelineId newJob(String kind, String datasource) {
    String unique = UUID.randomUUID().toString().replace("-", "").substring(0, 16);
    return new PipelineId(datasource, kind + "_" + SafeNames.of(datasource) + "_" + unique);
  }

  /** The reverse of {@link #key}. */
  public static PipelineId ofKey(String key) {
    int slash = key.indexOf('/');
    return new PipelineId(key.substring(0, slash), Strings.emptyToNull(key.substring(slash + 1)));
  }

  public boolean isJob() {
    return job != null;
  }

  /** Whether this is a job that a supervisor's schedule started. */
  public boolean isPull() {
    return job != null && job.startsWith(PULL + "_");
  }

  /** Whether this is a job that reads the datasource's rejects. */
  public boolean isReplay() {
    return job != null && job.startsWith(REPLAY + "_");
  }

  /** A job that has to start over does so as another job. They are counted from 1. */
  public int attempt() {
    Matcher later = LATER_ATTEMPT.matcher(requireNonNullElse(job, ""));
    return later.find() ? Integer.parseInt(later.group(1)) : 1;
  }

  public PipelineId atAttempt(int number) {
    String first = LATER_ATTEMPT.matcher(requireNonNull(job)).replaceFirst("");
    return new PipelineId(datasource, number == 1 ? first : first + ATTEMPT + number);
  }

  /** Unique, since a datasource's name has no slash. */
  public String key() {
    return datasource + "/" + requireNonNullElse(job, "");
  }
}
