package io.millrace.druid.expression;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Ascii;
import io.millrace.columns.NumberText;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;
import org.apache.druid.math.expr.ExprEval;
import org.apache.druid.math.expr.ExprType;
import org.jspecify.annotations.Nullable;

/** Reads the text among an operation's operands by the rule of {@link NumberText}. */
final class TextOperands {
  private TextOperands() {}

  /** As in Druid, text is a double, so that '7' / 2 is 3.5. */
  static ExprEval<?> asDouble(ExprEval<?> operand) {
    if (!(operand.value() instanceof String)) {
      return operand;
    }
    ExprEval<?> plain = Casts.respelt(operand);
    return ExprEval.ofDouble(plain.value() == null ? null : plain.asDouble());
  }

  /** Null unless each is a long, or text that has neither a fraction nor an exponent. */
  static BigInteger @Nullable [] asIntegers(ExprEval<?>[] operands) {
    BigInteger[] integers = new BigInteger[operands.length];
    for (int i = 0; i < operands.length; i++) {
      BigDecimal number = null;
      if (operands[i].value() instanceof String text) {
        number = NumberText.read(text);
      } else if (operands[i].value() != null && operands[i].type().is(ExprType.LONG)) {
        number = BigDecimal.valueOf(operands[i].asLong());
      }
      if (number == null || number.scale() < 0 || number.stripTrailingZeros().scale() > 0) {
        return null;
      }
      integers[i] = number.toBigInteger();
    }
    return integers;
  }

  /** Throws if two texts are numbers, whose sum their joined text would be taken for. */
  static void requireNoJoinedNumbers(ExprEval<?> first, ExprEval<?> second) {
    if (areNumbers(first, second)) {
      throw new NumberFormatException(
          "+ joins the texts %s and %s where a number is due; cast them to add them, or use concat"
              .formatted(quoted(first), quoted(second)));
    }
  }

  /** Throws if two texts are numbers whose order is not that of their texts. */
  static void requireOneOrder(ExprEval<?> first, ExprEval<?> second) {
    if (first.value() instanceof String left
        && second.value() instanceof String right
        && areNumbers(first, second)
        && Integer.signum(left.compareTo(right))
            != requireNonNull(NumberText.read(left)).compareTo(NumberText.read(right))) {
      throw new NumberFormatException(
          "%s and %s have one order as text and another as numbers; cast them to compare numbers"
              .formatted(quoted(first), quoted(second)));
    }
  }

  private static boolean areNumbers(ExprEval<?>... operands) {
    return Arrays.stream(operands)
        .allMatch(each -> each.value() instanceof String text && NumberText.looksLikeNumber(text));
  }

  private static String quoted(ExprEval<?> text) {
    return "\"" + Ascii.truncate(String.valueOf(text.value()), 40, "...") + "\"";
  }
}
