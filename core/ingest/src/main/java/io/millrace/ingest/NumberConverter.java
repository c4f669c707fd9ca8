package io.millrace.ingest;

import com.google.common.base.Ascii;
import io.millrace.columns.Aggregated;
import io.millrace.columns.ExactIntegers;
import io.millrace.columns.NumberText;
import io.millrace.columns.ValueType;
import io.millrace.event.BadEventException;
import io.millrace.event.Field;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Makes a long or the bits of a double of a field, by the rule of {@link NumberText}. NaN, an
 * infinity and a value with no digit are null. That is counted, and so is a fraction that a long
 * cuts off.
 */
final class NumberConverter {

  private final String name;
  private final ValueType type;
  private final boolean metric;
  private final NulledValues nulled;
  private long bits;

  /** As in Druid, a boolean is 1 or 0 in a long dimension, and null in a {@code metric}. */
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
      if (!Double.isFinite(field.doubleValue())) {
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
      bits = PlainNumbers.plainLong(field);
      return bits != PlainNumbers.NOT_PLAIN;
    }
    double value = PlainNumbers.plainDouble(field);
    setDouble(value);
    return !Double.isNaN(value);
  }

  private boolean convertUnusual(Field field) {
    Number number = toNumber(field.value());
    if (number == null || PlainNumbers.isNotFinite(number)) {
      nulled.add(name, field.value());
      return false;
    }
    if (type == ValueType.LONG && number instanceof BigDecimal exact) {
      BigInteger whole = exact.toBigInteger();
      if (whole.bitLength() >= Long.SIZE) {
        throw outOfRange(field.value());
      }
      bits = whole.longValue();
      if (exact.stripTrailingZeros().scale() > 0) {
        nulled.addCut(name, field.value());
      }
    } else if (Double.isInfinite(number.doubleValue())) {
      throw outOfRange(field.value());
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
    if (value == null || value instanceof Number) {
      return (Number) value;
    }
    // A list or an object is no number, but one with a digit in it is not lost as a null.
    Object shown = value instanceof Object[] array ? Arrays.asList(array) : value;
    try {
      return NumberText.read(value instanceof byte[] raw ? Arrays.toString(raw) : shown.toString());
    } catch (NumberFormatException e) {
      throw BadEventException.notANumber(value, name, e.getMessage());
    }
  }

  static boolean hasFraction(double value) {
    return Math.abs(value - Math.rint(value)) > 0;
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
      double stored = type == ValueType.FLOAT ? (float) value : value;
      if (Double.isInfinite(stored)) {
        throw outOfRange(value);
      }
      bits = Double.doubleToLongBits(stored);
    } else if (!ExactIntegers.fitsLong(value)) {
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
        "%s is outside the range of %s column \"%s\""
            .formatted(BadEventException.excerpt(value), Ascii.toLowerCase(type.name()), name));
  }
}
