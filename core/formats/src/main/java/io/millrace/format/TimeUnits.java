package io.millrace.format;

import com.google.common.base.Ascii;
import io.millrace.pipeline.Destination;
import io.millrace.pipeline.Pipeline;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Brings the dates and timestamps of a typed format to epoch milliseconds.
 *
 * @param timeField the top-level field that is the event's time, if one is
 * @param kept the unit that a {@code timestampSpec} names for a time that is flattened or comes
 *     from a morphline. Any timestamp may become that time, so those of this unit stay as they are
 */
public record TimeUnits(@Nullable String timeField, @Nullable TimeUnit kept) {
  public static TimeUnits of(Pipeline pipeline) {
    if (!(pipeline.destination() instanceof Destination.Segments segments)) {
      return new TimeUnits(null, null);
    }
    String name = segments.time().name();
    if (pipeline.transforms().morphline() == null
        && pipeline.format().flatten().rules().stream()
            .noneMatch(rule -> rule.name().equals(name))) {
      return new TimeUnits(name, null);
    }
    return new TimeUnits(
        null,
        switch (Ascii.toLowerCase(segments.time().format())) {
          case "micro" -> TimeUnit.MICROSECONDS;
          case "nano" -> TimeUnit.NANOSECONDS;
          default -> null;
        });
  }

  /** The number that stands for a timestamp. */
  public long number(long value, TimeUnit unit) {
    return unit == kept ? value : millis(value, unit);
  }

  /** Rounds down, also before 1970. */
  public static long millis(long value, TimeUnit unit) {
    long perMilli = unit.convert(1, TimeUnit.MILLISECONDS);
    return perMilli > 1 ? Math.floorDiv(value, perMilli) : unit.toMillis(value);
  }
}
