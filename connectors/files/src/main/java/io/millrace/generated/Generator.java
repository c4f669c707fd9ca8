package io.millrace.generated;

import io.millrace.event.TemporalValue;
import io.millrace.pipeline.Cast;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * Makes up one column. A value depends only on its row's number and the chance that it is given.
 */
public sealed interface Generator {
  @Nullable Object value(long row, RandomGenerator chance);

  /** The same in every row. */
  record Constant(@Nullable Object constant) implements Generator {
    @Override
    public @Nullable Object value(long row, RandomGenerator chance) {
      return constant;
    }
  }

  /** Counts from a start. */
  record Counter(long start, long step) implements Generator {
    @Override
    public Object value(long row, RandomGenerator chance) {
      return start + row * step;
    }
  }

  /** Steps through time. */
  record Calendar(Instant start, long step, ChronoUnit unit) implements Generator {
    @Override
    public Object value(long row, RandomGenerator chance) {
      return TemporalValue.of(start.atOffset(ZoneOffset.UTC).plus(row * step, unit).toInstant())
          .shownTo(TemporalValue.Grain.SECOND);
    }
  }

  /**
   * A value from {@code min} to {@code max}: milliseconds for a time, a length for text, and units
   * of the last place for a decimal. For a boolean they are the weights of false and true.
   */
  record Between(Cast.Type type, long min, long max, int scale) implements Generator {
    @Override
    public Object value(long row, RandomGenerator chance) {
      if (type == Cast.Type.BOOLEAN) {
        return chance.nextLong(Math.max(1, min + max)) >= min;
      }
      long drawn = chance.nextLong(min, max + 1);
      return switch (type) {
        case LONG, BOOLEAN -> drawn;
        case DOUBLE -> BigDecimal.valueOf(drawn, scale);
        case DATE -> new TemporalValue(drawn, 0).shownTo(TemporalValue.Grain.SECOND);
        case TIMESTAMP -> new TemporalValue(drawn, 0);
        case STRING, BYTES -> {
          int[] letters = chance.ints(drawn, 'a', 'z' + 1).toArray();
          yield new Cast(type, null).read(new String(letters, 0, letters.length));
        }
      };
    }
  }
}
