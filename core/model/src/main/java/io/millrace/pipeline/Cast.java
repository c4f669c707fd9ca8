package io.millrace.pipeline;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.Objects.requireNonNullElseGet;

import com.google.common.base.Ascii;
import com.google.common.primitives.Longs;
import io.millrace.columns.NumberText;
import io.millrace.druid.time.ZoneNames;
import io.millrace.event.BadEventException;
import io.millrace.event.TemporalValue;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.Locale;
import java.util.Optional;
import org.apache.commons.lang3.BooleanUtils;
import org.jspecify.annotations.Nullable;

/** Reads a value of a type from text. A time without a zone is in UTC. */
public record Cast(Type type, @Nullable DateTimeFormatter format) {
  public static final Cast TEXT = new Cast(Type.STRING, null);

  private static final DateTimeFormatter USUAL =
      strict(
          new DateTimeFormatterBuilder()
              .appendPattern("yyyy-MM-dd[[ ]['T']HH:mm[:ss]")
              .optionalStart()
              .appendFraction(ChronoField.NANO_OF_SECOND, 1, 9, true)
              .optionalEnd()
              .appendPattern("[XXX]]"));

  /** Addax's types. A {@code DOUBLE} keeps every digit. */
  public enum Type {
    STRING,
    LONG,
    DOUBLE,
    BOOLEAN,
    DATE,
    TIMESTAMP,
    BYTES
  }

  public static Cast of(Type type, @Nullable String pattern) {
    return new Cast(
        type,
        pattern == null ? null : strict(new DateTimeFormatterBuilder().appendPattern(pattern)));
  }

  public static BigDecimal decimal(String text) {
    BigDecimal number = NumberText.read(text);
    if (number == null) {
      throw new NumberFormatException("is not a number");
    }
    return number;
  }

  public boolean isNumber() {
    return type == Type.LONG || type == Type.DOUBLE;
  }

  /** A time is its milliseconds. Throws {@link IllegalArgumentException} if it is no number. */
  public static BigDecimal number(Object value) {
    try {
      return value instanceof TemporalValue time
          ? BigDecimal.valueOf(time.longValue())
          : decimal(value.toString());
    } catch (NumberFormatException e) {
      throw new IllegalArgumentException(
          "\"" + BadEventException.excerpt(value) + "\" is not a number");
    }
  }

  /** Throws {@link IllegalArgumentException} if the text is no such value. */
  public Object read(String text) {
    try {
      return switch (type) {
        case STRING -> text;
        case LONG ->
            requireNonNullElseGet(Longs.tryParse(text), () -> decimal(text).longValueExact());
        case DOUBLE ->
            text.equals("NaN") || text.endsWith("Infinity") ? Double.valueOf(text) : decimal(text);
        case BOOLEAN -> BooleanUtils.toBoolean(Ascii.toLowerCase(text.strip()), "true", "false");
        case DATE -> TemporalValue.of(instant(text)).shownTo(TemporalValue.Grain.SECOND);
        case TIMESTAMP -> TemporalValue.of(instant(text));
        case BYTES -> text.getBytes(UTF_8);
      };
    } catch (IllegalArgumentException | ArithmeticException | DateTimeException e) {
      throw new IllegalArgumentException(
          "\"" + BadEventException.excerpt(text) + "\" is not a " + Ascii.toLowerCase(type.name()));
    }
  }

  private Instant instant(String text) {
    TemporalAccessor fields = requireNonNullElse(format, USUAL).parse(text.strip());
    LocalTime clock = fields.query(TemporalQueries.localTime());
    if (clock == null && fields.isSupported(ChronoField.HOUR_OF_AMPM)) {
      throw new DateTimeException("the hour may be in either half of the day");
    }
    LocalDateTime time =
        LocalDate.from(fields).atTime(requireNonNullElse(clock, LocalTime.MIDNIGHT));
    ZoneId zone = requireNonNullElse(fields.query(TemporalQueries.zone()), ZoneOffset.UTC);
    if (fields.isSupported(ChronoField.OFFSET_SECONDS)) {
      return time.toInstant(ZoneOffset.from(fields));
    }
    // Java takes EST for New York, which has summer time.
    Optional<ZoneOffset> abbreviated =
        zone instanceof ZoneOffset ? Optional.empty() : ZoneNames.offsetIn(text);
    return abbreviated.map(time::toInstant).orElseGet(() -> time.atZone(zone).toInstant());
  }

  private static DateTimeFormatter strict(DateTimeFormatterBuilder pattern) {
    return pattern
        .parseDefaulting(ChronoField.ERA, 1)
        .toFormatter(Locale.US)
        .withResolverStyle(ResolverStyle.STRICT);
  }
}
