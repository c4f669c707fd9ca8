package io.millrace.druid.expression;

import com.google.common.base.Ascii;
import io.millrace.columns.ExactIntegers;
import io.millrace.columns.NumberText;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.function.UnaryOperator;
import org.apache.commons.lang3.Strings;
import org.apache.druid.math.expr.ExprEval;
import org.apache.druid.math.expr.ExpressionType;
import org.apache.druid.segment.column.ColumnType;
import org.jspecify.annotations.Nullable;

/**
 * The {@code castToType} of an auto column, and the casts in an expression. Text that is no number
 * throws {@link NumberFormatException}, a number that is no long {@link ArithmeticException}, and a
 * value of the wrong shape {@link IllegalArgumentException}.
 */
public final class Casts {
  private static final int DOUBLE_DIGITS = 15;

  /** No shorter text spells a number that is too large for a double. */
  private static final int DOUBLE_LENGTH = 309;

  private Casts() {}

  /** Druid's name for the type, or null for one that leaves values as they are. */
  public static @Nullable String storedType(String name) {
    ColumnType type = ColumnType.fromString(name);
    if (type == null) {
      throw new IllegalArgumentException(
          "unknown type \"" + name + "\"; use STRING, LONG, DOUBLE, or an ARRAY<> of one");
    }
    return type.isPrimitive() || type.isPrimitiveArray()
        ? type.asTypeString().replace("FLOAT", "DOUBLE")
        : null;
  }

  public static UnaryOperator<@Nullable Object> to(String storedType) {
    ExpressionType type = ExpressionType.fromColumnTypeStrict(ColumnType.fromString(storedType));
    return value -> prepared(ExprEval.bestEffortOf(value), storedType).castTo(type).value();
  }

  /** Whether the named type is a number, or an array of them. */
  public static boolean isNumeric(@Nullable String type) {
    return Strings.CI.contains(type, "LONG") || Strings.CI.contains(type, "DOUBLE");
  }

  /** A value that Druid's cast to the named type will neither misread nor clamp. */
  static ExprEval<?> prepared(ExprEval<?> value, @Nullable String type) {
    if (!isNumeric(type)) {
      return value;
    }
    if (value.value() instanceof Object[] elements) {
      return ExprEval.ofArray(
          value.type(),
          Arrays.stream(elements)
              .map(each -> prepared(ExprEval.bestEffortOf(each), type).value())
              .toArray());
    }
    return Strings.CI.contains(type, "LONG") ? cut(respelt(value)) : respelt(value);
  }

  /** Text as Druid reads it rightly: plain digits, or none. */
  static ExprEval<?> respelt(ExprEval<?> value) {
    if (!(value.value() instanceof String text)
        || (NumberText.isPlain(text) && text.length() < DOUBLE_LENGTH)) {
      return value;
    }
    try {
      BigDecimal number = NumberText.read(text);
      if (number != null && Double.isInfinite(number.doubleValue())) {
        throw new NumberFormatException("is outside the range of a double");
      }
      return ExprEval.ofString(number == null ? null : number.toPlainString());
    } catch (NumberFormatException e) {
      throw new NumberFormatException(
          "\"" + Ascii.truncate(text, 80, "...") + "\" " + e.getMessage());
    }
  }

  static void requireLong(double value) {
    if (!ExactIntegers.fitsLong(value)) {
      throw outsideLongs(value);
    }
  }

  /** Druid would cut the fraction off text by way of a double, which loses digits. */
  private static ExprEval<?> cut(ExprEval<?> value) {
    if (value.value() instanceof String text
        && text.length() > DOUBLE_DIGITS
        && NumberText.isPlain(text)) {
      BigInteger whole = new BigDecimal(text).toBigInteger();
      if (whole.bitLength() >= Long.SIZE) {
        throw outsideLongs(text);
      }
      return ExprEval.ofString(whole.toString());
    }
    if (value.value() instanceof Double number) {
      if (!Double.isFinite(number)) {
        return ExprEval.ofDouble(null);
      }
      requireLong(number);
    }
    return value;
  }

  static ArithmeticException outsideLongs(Object value) {
    return new ArithmeticException(value + " is outside the range of a long");
  }
}
