package io.millrace.generated;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableMap;
import io.millrace.dialect.addax.AddaxValues;
import io.millrace.event.TemporalValue;
import io.millrace.pipeline.Cast;
import io.millrace.pipeline.Limits;
import io.millrace.spec.SpecNode;
import java.time.temporal.ChronoUnit;
import java.util.List;

/** Reads the columns of a {@code streamreader}. */
final class AddaxGenerators {
  private static final ImmutableMap<String, ChronoUnit> UNITS =
      ImmutableMap.of(
          "y", ChronoUnit.YEARS,
          "M", ChronoUnit.MONTHS,
          "w", ChronoUnit.WEEKS,
          "d", ChronoUnit.DAYS,
          "h", ChronoUnit.HOURS,
          "m", ChronoUnit.MINUTES,
          "s", ChronoUnit.SECONDS);
  private static final int USUAL_SCALE = 6;

  private AddaxGenerators() {}

  static Generator read(SpecNode column) {
    Cast cast = AddaxValues.cast(column, "dateFormat");
    if (column.get("random").isPresent()) {
      return column.get("random").parse(text -> between(cast, parts(text)));
    }
    if (column.get("incr").isPresent()) {
      return column.get("incr").parse(text -> stepping(cast, parts(text)));
    }
    return new Generator.Constant(
        column
            .require("value")
            .parseIfPresent(text -> text.equals("null") ? null : cast.read(text)));
  }

  private static Generator between(Cast cast, List<String> parts) {
    if (parts.size() < 2) {
      throw new IllegalArgumentException("expected min,max");
    }
    int scale = 0;
    if (cast.type() == Cast.Type.DOUBLE) {
      scale = parts.size() > 2 ? Integer.parseInt(parts.get(2)) : USUAL_SCALE;
    }
    long min = bound(cast, parts.get(0), scale);
    long max = bound(cast, parts.get(1), scale);
    boolean usable =
        switch (cast.type()) {
          case BOOLEAN -> min >= 0 && max >= 0;
          case STRING, BYTES -> min >= 0 && min <= max && max <= Limits.MAX_EVENT_BYTES;
          default -> min <= max && max < Long.MAX_VALUE;
        };
    if (!usable) {
      throw new IllegalArgumentException("these are not the least and the greatest of its values");
    }
    return new Generator.Between(cast.type(), min, max, scale);
  }

  private static long bound(Cast cast, String text, int scale) {
    return cast.type() == Cast.Type.DATE || cast.type() == Cast.Type.TIMESTAMP
        ? ((TemporalValue) cast.read(text)).longValue()
        : Cast.decimal(text).scaleByPowerOfTen(scale).longValueExact();
  }

  private static Generator stepping(Cast cast, List<String> parts) {
    long step = parts.size() > 1 ? Long.parseLong(parts.get(1)) : 1;
    ChronoUnit unit = UNITS.get(parts.size() > 2 ? parts.get(2) : "d");
    Object start = cast.read(parts.get(0));
    if (start instanceof Long number) {
      return new Generator.Counter(number, step);
    }
    if (start instanceof TemporalValue time && unit != null) {
      return new Generator.Calendar(time.toInstant(), step, unit);
    }
    throw new IllegalArgumentException("is for a long, or a date with a unit of " + UNITS.keySet());
  }

  private static List<String> parts(String text) {
    return Splitter.on(',').trimResults().splitToList(text);
  }
}
