package io.millrace.ingest;

import com.google.common.base.Ascii;
import com.google.common.base.Enums;
import com.google.common.primitives.Doubles;
import io.millrace.columns.Interval;
import io.millrace.druid.Times;
import io.millrace.format.BadEventException;
import io.millrace.format.Field;
import io.millrace.format.Moment;
import io.millrace.pipeline.TimeField;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.function.ToLongFunction;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads an event's time. Numbers and plain ISO text are read here, and the rest by Druid. */
final class TimeParser {
  private enum Style {
    AUTO,
    ISO,
    MILLIS,
    POSIX,
    MICRO,
    NANO,
    RUBY,
    PATTERN
  }

  private static final Pattern DECIMAL = Pattern.compile("-?\\d{1,19}(\\.\\d{1,30})?");

  private final TimeField spec;
  private final Style style;
  private final ToLongFunction<String> druid;
  private byte @Nullable [] lastText;
  private long lastMillis;

  TimeParser(TimeField spec) {
    this.spec = spec;
    style = Enums.getIfPresent(Style.class, Ascii.toUpperCase(spec.format())).or(Style.PATTERN);
    druid = Times.parser(spec.format());
  }

  long millis(Field field) {
    if (field.kind() == Field.Kind.NULL) {
      if (spec.whenMissing() == null) {
        throw new BadEventException(
            BadEventException.Kind.TIMESTAMP,
            spec.name(),
            "the event has no timestamp in \"" + spec.name() + "\"");
      }
      return spec.whenMissing();
    }
    try {
      return storable(parse(field));
    } catch (IllegalArgumentException | ArithmeticException e) {
      throw notATime(field);
    }
  }

  /** The result of a transform named {@code __time}. */
  static long computedMillis(Field field) {
    Object value = field.value();
    Number millis = value instanceof String text ? Doubles.tryParse(text) : null;
    millis = value instanceof Number number ? number : millis;
    if (millis == null || !Interval.ETERNITY.contains(millis.longValue())) {
      throw new BadEventException(
          BadEventException.Kind.TIMESTAMP,
          "the transform of __time gave " + BadEventException.excerpt(value) + ", not a time");
    }
    return millis.longValue();
  }

  private BadEventException notATime(Field field) {
    return new BadEventException(
        BadEventException.Kind.TIMESTAMP,
        spec.name(),
        "\""
            + BadEventException.excerpt(field.value())
            + "\" in \""
            + spec.name()
            + "\" is not a timestamp of format \""
            + spec.format()
            + "\"");
  }

  private long parse(Field field) {
    boolean numeric = style != Style.ISO && style != Style.PATTERN;
    if (field.kind() == Field.Kind.TEXT) {
      long whole = numeric ? Numbers.plainLong(field) : Numbers.NOT_PLAIN;
      return whole >= 0 ? fromWhole(whole) : fromText(field);
    }
    if (numeric && field.kind() == Field.Kind.LONG) {
      return fromWhole(field.longValue());
    }
    if (field.value() instanceof Moment moment) {
      return moment.longValue();
    }
    if (numeric && field.value() instanceof Number number) {
      return fromDecimal(
          number instanceof BigDecimal exact && Math.abs(exact.scale()) < 100
              ? exact
              : BigDecimal.valueOf(number.doubleValue()));
    }
    return druid.applyAsLong(String.valueOf(field.value()));
  }

  private long fromWhole(long value) {
    return switch (style) {
      case MICRO -> value / 1_000;
      case NANO -> value / 1_000_000;
      default -> countsSeconds(value) ? Math.multiplyExact(value, 1_000) : value;
    };
  }

  private long fromDecimal(BigDecimal value) {
    long whole = value.toBigInteger().longValueExact();
    return countsSeconds(whole)
        ? value.movePointRight(3).toBigInteger().longValueExact()
        : fromWhole(whole);
  }

  /** Ten digits of milliseconds would be early 1970, which nobody means. */
  private boolean countsSeconds(long value) {
    return style == Style.POSIX
        || style == Style.RUBY
        || (style == Style.AUTO && value >= 1_000_000_000L && value < 10_000_000_000L);
  }

  private long fromText(Field field) {
    byte[] bytes = field.bytes();
    int from = field.start();
    int to = from + field.length();
    if (style == Style.ISO || style == Style.AUTO) {
      long millis = IsoTimes.millis(bytes, from, to, style == Style.AUTO);
      if (millis != IsoTimes.NOT_PLAIN) {
        return millis;
      }
    }
    // Neighbouring events often share their time.
    if (lastText == null || !Arrays.equals(bytes, from, to, lastText, 0, lastText.length)) {
      String text = field.text();
      if (style != Style.PATTERN && text.chars().noneMatch(Character::isDigit)) {
        // Druid would refuse it too, at the cost of two stack traces.
        throw notATime(field);
      }
      lastMillis =
          isDecimalSeconds(text) ? fromDecimal(new BigDecimal(text)) : druid.applyAsLong(text);
      lastText = Arrays.copyOfRange(bytes, from, to);
    }
    return lastMillis;
  }

  private boolean isDecimalSeconds(String text) {
    return style != Style.PATTERN
        && DECIMAL.matcher(text).matches()
        && countsSeconds(new BigDecimal(text).longValue());
  }

  private static long storable(long millis) {
    if (!Interval.ETERNITY.contains(millis)) {
      throw new ArithmeticException("outside the time that Druid can store");
    }
    return millis;
  }
}
