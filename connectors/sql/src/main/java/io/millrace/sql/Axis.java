package io.millrace.sql;

import io.millrace.chunk.BadInputException;
import io.millrace.druid.time.Times;
import io.millrace.event.TemporalValue;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoField;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * A column whose values can be ordered and divided. Each is held as a number, and a time as its
 * epoch seconds.
 */
record Axis(String sql, ResultColumns.Entry column) {
  private static final BigDecimal DAY = BigDecimal.valueOf(Duration.ofDays(1).toSeconds());
  private static final DateTimeFormatter TIMESTAMP =
      new DateTimeFormatterBuilder()
          .appendPattern("uuuu-MM-dd HH:mm:ss")
          .appendFraction(ChronoField.NANO_OF_SECOND, 0, 9, true)
          .toFormatter(Locale.ROOT)
          .withZone(ZoneOffset.UTC);

  /** The column that a key of the spec names, which must have one of the types. */
  static Axis of(Session session, ResultColumns columns, String name, String key, boolean exact)
      throws SQLException {
    ResultColumns.Entry column = columns.get(name, key);
    Axis axis = new Axis(session.quoted(column.label()), column);
    boolean fits =
        switch (column.type()) {
          case WHOLE, DECIMAL -> true;
          case DOUBLE, FLOAT -> !exact;
          default -> axis.isTime();
        };
    if (!fits) {
      throw new BadInputException(
          key
              + ": \""
              + name
              + "\" must be "
              + (exact ? "a whole or decimal number" : "a number")
              + ", a date or a timestamp");
    }
    return axis;
  }

  static BigDecimal seconds(Instant time) {
    return BigDecimal.valueOf(time.getEpochSecond()).add(BigDecimal.valueOf(time.getNano(), 9));
  }

  boolean isTime() {
    return column.type().isTime();
  }

  /** Null if there is no value, or it is not finite. */
  @Nullable BigDecimal read(ResultSet row, int index) throws SQLException {
    Object value = column.type().read(row, index, false);
    if (value instanceof TemporalValue moment) {
      return seconds(moment.toInstant());
    }
    return value instanceof Number number && Double.isFinite(number.doubleValue())
        ? new BigDecimal(number.toString())
        : null;
  }

  /** The highest value up to this one that every database can compare exactly with the column. */
  BigDecimal floor(BigDecimal value) {
    return switch (column.type()) {
      case DATE -> value.divide(DAY, 0, RoundingMode.FLOOR).multiply(DAY);
      case WHOLE, TIMESTAMP, ZONED_TIMESTAMP -> value.setScale(0, RoundingMode.FLOOR);
      default -> value;
    };
  }

  /** A condition such as {@code "id" >= 7}. */
  String is(String comparison, BigDecimal value) {
    String literal =
        switch (column.type()) {
          case DATE -> "{d '" + LocalDate.ofInstant(instant(value), ZoneOffset.UTC) + "'}";
          case TIMESTAMP, ZONED_TIMESTAMP -> "{ts '" + TIMESTAMP.format(instant(value)) + "'}";
          default -> value.toPlainString();
        };
    return sql + " " + comparison + " " + literal;
  }

  String isNull() {
    return sql + " IS NULL";
  }

  String print(BigDecimal value) {
    return isTime() ? instant(value).toString() : value.stripTrailingZeros().toPlainString();
  }

  /** Reads what {@link #print} wrote, or a user did. */
  BigDecimal parse(String text, String key) {
    try {
      if (!isTime()) {
        return new BigDecimal(text);
      }
      return seconds(
          text.matches(".*T\\d\\d:\\d\\d:[\\d.]+Z")
              ? Instant.parse(text)
              : Instant.ofEpochMilli(Times.instant(text.replace(' ', 'T'))));
    } catch (IllegalArgumentException | DateTimeParseException e) {
      throw new BadInputException(
          "%s: \"%s\" is not a %s, as the column %s is"
              .formatted(key, text, isTime() ? "time" : "number", sql));
    }
  }

  /** Reads a value of the catalog's watermark. */
  BigDecimal stored(String text) {
    return parse(text, "the stored watermark");
  }

  private static Instant instant(BigDecimal seconds) {
    BigDecimal whole = seconds.setScale(0, RoundingMode.FLOOR);
    return Instant.ofEpochSecond(
        whole.longValueExact(), seconds.subtract(whole).movePointRight(9).longValue());
  }
}
