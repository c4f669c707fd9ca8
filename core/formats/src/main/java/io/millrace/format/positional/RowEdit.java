package io.millrace.format.positional;

import com.google.common.primitives.Ints;
import io.millrace.druid.expression.TimedRegex;
import io.millrace.event.ValueText;
import io.millrace.pipeline.Cast;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.regex.Pattern;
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
      int characters = text.codePointCount(0, text.length());
      if (start > characters) {
        throw new IllegalArgumentException("it has fewer than " + start + " characters");
      }
      int from = text.offsetByCodePoints(0, start);
      int end = text.offsetByCodePoints(from, Math.min(length, characters - start));
      return replacement == null
          ? text.substring(from, end)
          : text.substring(0, from) + replacement + text.substring(end);
    }
  }

  /** Fills or cuts the text to a length. */
  record Pad(int column, boolean left, int length, String filler) implements RowEdit {
    @Override
    public Object apply(@Nullable Object value) {
      int[] text = (value == null ? "" : ValueText.of(value)).codePoints().limit(length).toArray();
      int[] fill =
          filler
              .repeat(1 + length / filler.codePointCount(0, filler.length()))
              .codePoints()
              .limit(length - text.length)
              .toArray();
      return new String(left ? Ints.concat(fill, text) : Ints.concat(text, fill), 0, length);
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
