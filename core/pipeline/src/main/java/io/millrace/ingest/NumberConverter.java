package io.millrace.ingest;

import io.millrace.columns.Aggregated;
import io.millrace.columns.ValueType;
import io.millrace.format.BadEventException;
import io.millrace.format.Field;
import java.math.BigDecimal;
import java.math.BigInteger;
import org.jspecify.annotations.Nullable;

/**
 * Makes a long or the bits of a double of a field. What is not a number is null. That is counted,
 * and so is a fraction that a long cuts off.
 */
final class NumberConverter {
  private static final double LONG_LIMIT = 0x1p63;

  private final String name;
  private final ValueType type;
  private final boolean metric;
  private final NulledValues nulled;
  private long bits;

  /** Druid has other rules for a {@code metric} than for a dimension. */
  NumberConverter(String name, ValueType type, boolean metric, NulledValues nulled) {
    this.name = name;
    this.type = type;
    this.metric = metric;
    this.nulled = nulled;
  }

  /** Returns whether there is a value, which is then in {@link #bits}. */
  boolean convert(Field field) {
    Field.Kind kind = field.kind();
    if (kind == Field.Kind.LONG) {
      setLong(field.longValue());
    } else if (kind == Field.Kind.DOUBLE) {
      if (type == ValueType.LONG && !metric && Double.isNaN(field.doubleValue())) {
        nulled.add(name, field.value());
        return false;
      }
      setDouble(field.doubleValue());
    } else if (kind == Field.Kind.NULL) {
      return false;
    } else if (kind != Field.Kind.TEXT || !convertPlainText(field)) {
      return convertUnusual(field);
    }
    return true;
  }

  long bits() {
    return bits;
  }

  private boolean convertPlainText(Field field) {
    if (type == ValueType.LONG) {
      bits = Numbers.plainLong(field);
      return bits != Numbers.NOT_PLAIN;
    }
    double value = Numbers.plainDouble(field);
    setDouble(value);
    return !Double.isNaN(value);
  }

  private boolean convertUnusual(Field field) {
    Number number = toNumber(field.value());
    if (number == null) {
      nulled.add(name, field.value());
      return false;
    }
    if (type == ValueType.LONG && number instanceof BigDecimal exact) {
      BigInteger whole = exact.toBigInteger();
      if (whole.bitLength() >= Long.SIZE) {
        throw outOfRange(field.value());
      }
      bits = whole.longValue();
      if (!isWhole(exact)) {
        nulled.addCut(name, field.value());
      }
    } else {
      setDouble(number.doubleValue());
    }
    return true;
  }

  private @Nullable Number toNumber(@Nullable Object value) {
    if (value instanceof Aggregated.Picked picked) {
      return picked.value() instanceof Long whole
          ? BigDecimal.valueOf(whole)
          : toNumber(picked.value());
    }
    if (value instanceof Boolean flag && !metric && type == ValueType.LONG) {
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

  static boolean hasFraction(double value) {
    return Math.abs(value - Math.rint(value)) > 0;
  }

  private static boolean isWhole(Number number) {
    return number instanceof BigDecimal exact
        ? exact.stripTrailingZeros().scale() <= 0
        : number.doubleValue() == 0;
  }

  private void setLong(long value) {
    if (type == ValueType.LONG) {
      bits = value;
    } else {
      setDouble((double) value);
    }
  }

  private void setDouble(double value) {
    if (type != ValueType.LONG) {
      bits = Double.doubleToLongBits(type == ValueType.FLOAT ? (float) value : value);
    } else if (Math.abs(value) >= LONG_LIMIT) {
      throw outOfRange(value);
    } else {
      bits = (long) value;
      if (hasFraction(value)) {
        nulled.addCut(name, value);
      }
    }
  }

  private BadEventException outOfRange(@Nullable Object value) {
    return new BadEventException(
        BadEventException.Kind.VALUE,
        name,
        BadEventException.excerpt(value) + " is outside the range of long column \"" + name + "\"");
  }
}
