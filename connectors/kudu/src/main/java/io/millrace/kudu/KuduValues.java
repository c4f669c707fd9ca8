package io.millrace.kudu;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.event.BadEventException;
import io.millrace.event.TemporalValue;
import io.millrace.event.ValueText;
import io.millrace.pipeline.Cast;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.sql.Date;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import org.apache.kudu.ColumnSchema;
import org.apache.kudu.client.RowResult;
import org.jspecify.annotations.Nullable;

/** Carries values to and from Kudu's types, exactly and in no time zone. */
final class KuduValues {
  private KuduValues() {}

  /** A value that a {@link RowWriter} takes. */
  static @Nullable Object read(RowResult row, int column) {
    if (row.isNull(column)) {
      return null;
    }
    return switch (row.getColumnType(column)) {
      case UNIXTIME_MICROS ->
          TemporalValue.of(Instant.EPOCH.plus(row.getLong(column), ChronoUnit.MICROS));
      case DATE ->
          TemporalValue.of(Instant.EPOCH.plus(row.getInt(column), ChronoUnit.DAYS))
              .shownTo(TemporalValue.Grain.DAY);
      default -> row.getObject(column);
    };
  }

  /**
   * The value as the client takes it. Throws {@link IllegalArgumentException} if it does not fit.
   */
  static Object forColumn(ColumnSchema column, Object value) {
    try {
      return switch (column.getType()) {
        case INT8 -> Cast.number(value).byteValueExact();
        case INT16 -> Cast.number(value).shortValueExact();
        case INT32 -> Cast.number(value).intValueExact();
        case INT64 -> Cast.number(value).longValueExact();
        case FLOAT -> (float) real(value, Float.MAX_VALUE);
        case DOUBLE -> real(value, Double.MAX_VALUE);
        case DECIMAL -> decimal(column, value);
        case BOOL -> new Cast(Cast.Type.BOOLEAN, null).read(value.toString());
        case BINARY -> value instanceof byte[] ? value : ValueText.of(value).getBytes(UTF_8);
        case UNIXTIME_MICROS -> micros(instant(value));
        case DATE -> Date.valueOf(LocalDate.ofInstant(instant(value), ZoneOffset.UTC));
        case STRING, VARCHAR -> text(column, value);
      };
    } catch (IllegalArgumentException | ArithmeticException e) {
      throw new IllegalArgumentException(
          "\"%s\" does not fit the %s column %s"
              .formatted(
                  BadEventException.excerpt(value), column.getType().getName(), column.getName()));
    }
  }

  /** A whole number is epoch milliseconds. */
  static Instant instant(Object value) {
    if (value instanceof Long millis) {
      return Instant.ofEpochMilli(millis);
    }
    Object time =
        value instanceof TemporalValue
            ? value
            : new Cast(Cast.Type.TIMESTAMP, null).read(value.toString());
    return ((TemporalValue) time).toInstant();
  }

  /** NaN and the infinities are carried over, but no number becomes one. */
  private static double real(Object value, double largest) {
    Number number =
        value instanceof Number typed
            ? typed
            : (Number) new Cast(Cast.Type.DOUBLE, null).read(value.toString());
    double real = number.doubleValue();
    if (Math.abs(real) > largest && (number instanceof BigDecimal || Double.isFinite(real))) {
      throw new ArithmeticException();
    }
    return real;
  }

  private static long micros(Instant time) {
    return Math.addExact(
        Math.multiplyExact(time.getEpochSecond(), 1_000_000),
        time.get(ChronoField.MICRO_OF_SECOND));
  }

  private static BigDecimal decimal(ColumnSchema column, Object value) {
    BigDecimal scaled =
        Cast.number(value)
            .setScale(column.getTypeAttributes().getScale(), RoundingMode.UNNECESSARY);
    if (scaled.precision() > column.getTypeAttributes().getPrecision()) {
      throw new ArithmeticException();
    }
    return scaled;
  }

  /** Kudu would cut a VARCHAR short without a word. */
  private static String text(ColumnSchema column, Object value) {
    String text = ValueText.of(value);
    if (column.getType() == org.apache.kudu.Type.VARCHAR
        && text.codePointCount(0, text.length()) > column.getTypeAttributes().getLength()) {
      throw new IllegalArgumentException();
    }
    return text;
  }
}
