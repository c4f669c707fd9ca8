package io.millrace.fleet.protocol;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Ascii;
import com.google.common.base.Strings;
import io.millrace.storage.SafeNames;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** A batch job, or with no job the stream of a datasource. */
public record PipelineId(String datasource, @Nullable String job) {
  private static final String ATTEMPT = "_try";
  private static final Pattern LATER_ATTEMPT = Pattern.compile(ATTEMPT + "(\\d+)$");

  /** What an id is the id of. A job's id starts with its type, so the kind is stored with it. */
  public enum Kind {
    STREAM,
    /** A job that a supervisor's schedule started. */
    PULL,
    /** A job that reads the datasource's rejects. */
    REPLAY,
    /** Any other job: a batch job, or a maintenance task. */
    TASK;

    /** The type of a pull or a replay, as its id and the API give it. */
    public String type() {
      return Ascii.toLowerCase(name());
    }
  }

  public static PipelineId stream(String datasource) {
    return new PipelineId(datasource, null);
  }

  public static PipelineId newJob(Kind kind, String datasource) {
    return newJob(kind.type(), datasource);
  }

  public static PipelineId newJob(String type, String datasource) {
    String unique = UUID.randomUUID().toString().replace("-", "").substring(0, 16);
    return new PipelineId(datasource, type + "_" + SafeNames.of(datasource) + "_" + unique);
  }

  /** The reverse of {@link #key}. */
  public static PipelineId ofKey(String key) {
    int slash = key.indexOf('/');
    return new PipelineId(key.substring(0, slash), Strings.emptyToNull(key.substring(slash + 1)));
  }

  public boolean isJob() {
    return job != null;
  }

  public Kind kind() {
    return job == null
        ? Kind.STREAM
        : switch (StringUtils.substringBefore(job, '_')) {
          case "pull" -> Kind.PULL;
          case "replay" -> Kind.REPLAY;
          default -> Kind.TASK;
        };
  }

  public boolean isPull() {
    return kind() == Kind.PULL;
  }

  public boolean isReplay() {
    return kind() == Kind.REPLAY;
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
