package io.millrace.ingest;

import io.millrace.columns.Column;
import io.millrace.columns.Dimension;
import io.millrace.columns.Metric;
import io.millrace.columns.NumberColumn;
import io.millrace.columns.ValueType;
import io.millrace.format.BadEventException;
import io.millrace.format.Field;
import java.math.BigDecimal;
import java.math.BigInteger;
import org.jspecify.annotations.Nullable;

/** Fills a numeric dimension or a metric. What is not a number becomes null, and is counted. */
final class NumberAppender {
  private static final double LONG_LIMIT = 0x1p63;

  private final String name;
  private final ValueType type;
  private final boolean metric;
  private final Input input;
  private final NulledValues nulled;
  private final NumberColumn.Builder column = new NumberColumn.Builder(BlockBuilder.INITIAL_ROWS);

  private NumberAppender(
      String name, ValueType type, boolean metric, Input input, NulledValues nulled) {
    this.name = name;
    this.type = type;
    this.metric = metric;
    this.input = input;
    this.nulled = nulled;
  }

  static NumberAppender of(Dimension dimension, Input input, NulledValues nulled) {
    return new NumberAppender(dimension.name(), dimension.type(), false, input, nulled);
  }

  static NumberAppender of(Metric metric, Input input, NulledValues nulled) {
    return new NumberAppender(metric.name(), metric.type(), true, input, nulled);
  }

  void append(int row) {
    Field field = input.get();
    Field.Kind kind = field.kind();
    if (kind == Field.Kind.LONG) {
      setLong(row, field.longValue());
    } else if (kind == Field.Kind.DOUBLE) {
      setDouble(row, field.doubleValue());
    } else if (kind == Field.Kind.NULL) {
      column.setNull(row);
    } else if (kind != Field.Kind.TEXT || !appendPlainText(row, field)) {
      appendUnusual(row, field);
    }
  }

  Column build(int rows) {
    return column.build(rows);
  }

  private boolean appendPlainText(int row, Field field) {
    if (type == ValueType.LONG) {
      long value = Numbers.plainLong(field);
      column.set(row, value);
      return value != Numbers.NOT_PLAIN;
    }
    double value = Numbers.plainDouble(field);
    setDouble(row, value);
    return !Double.isNaN(value);
  }

  private void appendUnusual(int row, Field field) {
    Number number = toNumber(field.value());
    if (number == null) {
      column.setNull(row);
      if (!"".equals(field.value())) {
        nulled.add(name, field);
      }
    } else if (type == ValueType.LONG && number instanceof BigDecimal exact) {
      BigInteger whole = exact.toBigInteger();
      if (whole.bitLength() >= Long.SIZE) {
        throw outOfRange(field.value());
      }
      column.set(row, whole.longValue());
    } else {
      setDouble(row, number.doubleValue());
    }
  }

  private @Nullable Number toNumber(@Nullable Object value) {
    if (value instanceof Boolean flag && !metric) {
      return flag ? 1 : 0;
    }
    if (!(value instanceof String text)) {
      return value instanceof Number number ? number : null;
    }
    if (metric) {
      return Numbers.parseMetric(text, name);
    }
    Number number = Numbers.parse(text);
    // A long dimension takes the text "7.0", but not "7.9".
    return number == null || type != ValueType.LONG || isWhole(number) ? number : null;
  }

  private static boolean isWhole(Number number) {
    return number instanceof BigDecimal exact
        ? exact.stripTrailingZeros().scale() <= 0
        : number.doubleValue() == 0;
  }

  private void setLong(int row, long value) {
    if (type == ValueType.LONG) {
      column.set(row, value);
    } else {
      setDouble(row, (double) value);
    }
  }

  private void setDouble(int row, double value) {
    if (type != ValueType.LONG) {
      column.set(row, Double.doubleToLongBits(type == ValueType.FLOAT ? (float) value : value));
    } else if (Math.abs(value) >= LONG_LIMIT) {
      throw outOfRange(value);
    } else {
      column.set(row, (long) value);
    }
  }

  private BadEventException outOfRange(@Nullable Object value) {
    return new BadEventException(
        BadEventException.Kind.VALUE,
        BadEventException.excerpt(value) + " is outside the range of long column \"" + name + "\"");
  }
}
