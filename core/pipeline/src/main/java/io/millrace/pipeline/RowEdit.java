package io.millrace.pipeline;

import io.millrace.druid.TimedRegex;
import io.millrace.format.ValueText;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** A change to one value of a row, as Addax's {@code dx_} transformers make. */
public sealed interface RowEdit {
  int column();

  /** Throws {@link IllegalArgumentException} or {@link ArithmeticException} to reject the row. */
  default @Nullable Object apply(@Nullable Object value) {
    return value;
  }

  default boolean drops(@Nullable Object value) {
    return false;
  }

  /** Keeps a range of the text or, given a replacement, swaps that range for it. */
  record Splice(int column, int start, int length, @Nullable String replacement)
      implements RowEdit {
    @Override
    public @Nullable Object apply(@Nullable Object value) {
      if (value == null) {
        return null;
      }
      String text = ValueText.of(value);
      if (start > text.length()) {
        throw new IllegalArgumentException("it has fewer than " + start + " characters");
      }
      int end = (int) Math.min((long) start + length, text.length());
      return replacement == null
          ? text.substring(start, end)
          : text.substring(0, start) + replacement + text.substring(end);
    }
  }

  /** Fills or cuts the text to a length. */
  record Pad(int column, boolean left, int length, String filler) implements RowEdit {
    @Override
    public Object apply(@Nullable Object value) {
      String text = StringUtils.left(value == null ? "" : ValueText.of(value), length);
      return left
          ? StringUtils.leftPad(text, length, filler)
          : StringUtils.rightPad(text, length, filler);
    }
  }

  /** Exact arithmetic. A quotient has the value's scale, or two places if it has none. */
  record Arithmetic(int column, char operator, BigDecimal operand) implements RowEdit {
    @Override
    public @Nullable Object apply(@Nullable Object value) {
      if (value == null) {
        return null;
      }
      BigDecimal number = Cast.number(value);
      BigDecimal result =
          switch (operator) {
            case '+' -> number.add(operand);
            case '-' -> number.subtract(operand);
            case '*' -> number.multiply(operand);
            case '/' ->
                number.divide(
                    operand, number.scale() > 0 ? number.scale() : 2, RoundingMode.HALF_UP);
            case '%' -> number.remainder(operand);
            default -> number.pow(operand.intValueExact(), MathContext.DECIMAL128);
          };
      return result.toPlainString();
    }
  }

  /** Drops the rows whose text matches, or with {@code negated} those whose text does not. */
  record DropLike(int column, Pattern pattern, boolean negated) implements RowEdit {
    @Override
    public boolean drops(@Nullable Object value) {
      return value != null && TimedRegex.matcher(pattern, ValueText.of(value)).matches() != negated;
    }
  }

  /** Drops the rows whose value compares so. A null equals only the operand {@code null}. */
  record DropIf(int column, String operator, String operand) implements RowEdit {
    @Override
    public boolean drops(@Nullable Object value) {
      if (value == null || operand.equalsIgnoreCase("null")) {
        boolean equal = value == null && operand.equalsIgnoreCase("null");
        return operator.equals("!=") ? !equal : equal && operator.startsWith("=");
      }
      int order =
          value instanceof Number
              ? Cast.number(value).compareTo(Cast.number(operand))
              : ValueText.of(value).compareTo(operand);
      if (operator.equals("!=")) {
        return order != 0;
      }
      return operator.contains(order == 0 ? "=" : order < 0 ? "<" : ">");
    }
  }
}
