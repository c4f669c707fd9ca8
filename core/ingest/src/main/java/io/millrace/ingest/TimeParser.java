package io.millrace.ingest;

import io.millrace.columns.NumberText;
import io.millrace.druid.time.TimeFormat;
import io.millrace.druid.time.UnclearTimeException;
import io.millrace.druid.time.UsualTimeFormats;
import io.millrace.event.BadEventException;
import io.millrace.event.Field;
import io.millrace.event.TemporalValue;
import io.millrace.pipeline.TimeField;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads an event's time by its {@link TimeFormat}, and the commonest forms straight from bytes. */
final class TimeParser {
  private final TimeField spec;
  private final TimeFormat format;
  private final boolean auto;
  private final boolean iso;
  private final boolean replaced;
  private byte @Nullable [] lastText;
  private long lastMillis;

  /** If the time is {@code replaced} by a transform that never reads it, it need not be clear. */
  TimeParser(TimeField spec, boolean replaced) {
    this.spec = spec;
    this.replaced = replaced;
    format = TimeFormat.of(spec.format());
    auto = spec.format().equalsIgnoreCase("auto");
    iso = auto || spec.format().equalsIgnoreCase("iso");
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
      return TimeFormat.inYears(parse(field));
    } catch (UnclearTimeException e) {
      if (replaced) {
        return 0;
      }
      throw notATime(field, ": " + e.getMessage());
    } catch (IllegalArgumentException | ArithmeticException e) {
      throw notATime(field, "");
    }
  }

  /** The result of a transform named {@code __time}. */
  static long computedMillis(Field field) {
    Object value = field.value();
    Object number =
        value instanceof String text && NumberText.isPlain(text) ? Double.valueOf(text) : value;
    if (number instanceof Number millis
        && !Double.isNaN(millis.doubleValue())
        && TimeFormat.YEARS.contains((long) millis.doubleValue())) {
      return millis.longValue();
    }
    throw new BadEventException(
        BadEventException.Kind.TIMESTAMP,
        "the transform of __time gave %s, not a time in milliseconds of the years 1 to 9999"
            .formatted(BadEventException.excerpt(value)));
  }

  private BadEventException notATime(Field field, String cause) {
    String text = text(field.value());
    List<String> others =
        NumberText.hasDigit(text) ? UsualTimeFormats.reading(text, format) : List.of();
    String advice = others.isEmpty() ? "" : "; " + UsualTimeFormats.advice(others);
    return new BadEventException(
        BadEventException.Kind.TIMESTAMP,
        spec.name(),
        "\"%s\" in \"%s\" is not a timestamp of format \"%s\"%s%s"
            .formatted(
                BadEventException.excerpt(field.value()),
                spec.name(),
                spec.format(),
                cause,
                advice));
  }

  private long parse(Field field) {
    if (field.kind() == Field.Kind.TEXT) {
      return fromText(field);
    }
    if (field.kind() == Field.Kind.LONG) {
      return format.read(field.longValue());
    }
    return field.value() instanceof TemporalValue moment
        ? moment.longValue()
        : format.read(text(field.value()));
  }

  private long fromText(Field field) {
    byte[] bytes = field.bytes();
    int from = field.start();
    int to = from + field.length();
    long millis = iso ? IsoTimes.millis(bytes, from, to, auto) : IsoTimes.NOT_PLAIN;
    if (millis != IsoTimes.NOT_PLAIN) {
      return millis;
    }
    long whole =
        format.countsUnits() && from < to && bytes[from] > '0'
            ? PlainNumbers.plainLong(field)
            : PlainNumbers.NOT_PLAIN;
    if (whole != PlainNumbers.NOT_PLAIN) {
      return format.read(whole);
    }
    // Neighbouring events often share their time.
    if (lastText == null || !Arrays.equals(bytes, from, to, lastText, 0, lastText.length)) {
      if (format.countsUnits() && field.text().chars().noneMatch(Character::isDigit)) {
        // The format would refuse it too, at more cost.
        throw notATime(field, "");
      }
      lastMillis = format.read(field.text());
      lastText = Arrays.copyOfRange(bytes, from, to);
    }
    return lastMillis;
  }

  /** A number is spelt without an exponent. */
  private static String text(@Nullable Object value) {
    return String.valueOf(
        DictionaryEntries.text(
            value instanceof Number number
                    && !(value instanceof TemporalValue)
                    && !NumberText.isPlain(value.toString())
                    && Double.isFinite(number.doubleValue())
                ? BigDecimal.valueOf(number.doubleValue()).stripTrailingZeros()
                : value));
  }
}
