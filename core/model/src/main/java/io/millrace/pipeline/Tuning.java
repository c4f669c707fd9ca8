package io.millrace.pipeline;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Ascii;
import io.millrace.columns.Interval;
import io.millrace.columns.Partitioning;
import java.time.Duration;
import java.time.format.DateTimeParseException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How segments are cut and published.
 *
 * @param append whether a job adds to the data that is there, or replaces the spans it writes
 * @param emptied intervals whose old data a job hides even where it writes nothing
 * @param maxRejects a job with more rejected events than this fails
 * @param publishPeriod how often a stream publishes; null leaves it to the fleet
 * @param partitioning null cuts segments as rows come
 * @param splitBytes a plain text file that is larger is read as several ranges
 * @param maxRejectShare a job that ends with more than this fraction of its events rejected fails
 * @param parquet whether each segment gets a Parquet copy; null leaves it to the datasource
 * @param live whether a stream's rows can be queried before they are published
 */
public record Tuning(
    int maxRowsPerSegment,
    boolean append,
    List<Interval> emptied,
    long maxRejects,
    @Nullable Duration publishPeriod,
    @Nullable Partitioning partitioning,
    Lateness lateness,
    Limits limits,
    long splitBytes,
    @Nullable Double maxRejectShare,
    RateLimit pace,
    @Nullable Boolean parquet,
    boolean live) {
  /** How often a stream publishes where nothing says otherwise, and no Druid sees its live rows. */
  public static final Duration USUAL_PERIOD = Duration.ofSeconds(30);

  /** How often a stream publishes, in a fleet whose usual period this is. */
  public Duration publishPeriodOr(Duration usual) {
    return requireNonNullElse(publishPeriod, usual);
  }

  /** As for an Addax job, whose files may be in any encoding and so are never divided. */
  public Tuning limited(long rejects, @Nullable Double share, RateLimit speed) {
    return new Tuning(
        maxRowsPerSegment,
        append,
        emptied,
        rejects,
        publishPeriod,
        partitioning,
        lateness,
        limits,
        Long.MAX_VALUE,
        share,
        speed,
        parquet,
        live);
  }

  public Tuning appending() {
    return new Tuning(
        maxRowsPerSegment,
        true,
        List.of(),
        Long.MAX_VALUE,
        publishPeriod,
        null,
        lateness,
        limits,
        splitBytes,
        null,
        pace,
        parquet,
        live);
  }

  /** Reads {@code PT30S} or {@code 30s}, or throws {@link IllegalArgumentException}. */
  public static Duration publishPeriod(String text) {
    String advice = "\"" + text + "\" is not a period from 1s to 24h, such as 30s or PT5M";
    Duration period;
    try {
      period = Duration.parse(Ascii.toUpperCase(text).startsWith("P") ? text : "PT" + text);
    } catch (DateTimeParseException e) {
      throw new IllegalArgumentException(advice, e);
    }
    if (period.toSeconds() < 1 || period.compareTo(Duration.ofDays(1)) > 0) {
      throw new IllegalArgumentException(advice);
    }
    return period;
  }
}
