package io.millrace.druid;

import static java.util.Map.entry;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import com.google.common.math.LongMath;
import com.google.common.primitives.Ints;
import io.millrace.columns.NumberText;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import java.util.function.LongBinaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.druid.math.expr.Expr;
import org.apache.druid.math.expr.ExprEval;
import org.apache.druid.math.expr.ExprMacroTable;
import org.apache.druid.math.expr.ExprType;
import org.apache.druid.math.expr.ExpressionType;
import org.apache.druid.math.expr.Function;
import org.apache.druid.math.expr.Parser;
import org.jspecify.annotations.Nullable;

/**
 * {@code checked('+', a, b)}: one of Druid's operators or functions on numbers. It reads text by
 * the rule of {@link NumberText}, and fails where a long would wrap around or be clamped. All else,
 * such as types and nulls, is left to Druid.
 */
final class CheckedOperation extends ExprMacroTable.BaseScalarMacroFunctionExpr {
  static final ExprMacroTable.ExprMacro MACRO = new Macro("checked");

  /** Gives its operand as it is, if an int can hold it. */
  static final String INT = "int";

  /** Each throws {@link ArithmeticException} where Druid's would wrap. A lone operand is second. */
  private static final ImmutableMap<String, LongBinaryOperator> EXACT =
      ImmutableMap.ofEntries(
          entry("+", Math::addExact),
          entry("-", Math::subtractExact),
          entry("*", Math::multiplyExact),
          entry("/", CheckedOperation::negateIfDivisorDoes),
          entry("div", CheckedOperation::negateIfDivisorDoes),
          entry("safe_divide", CheckedOperation::negateIfDivisorDoes),
          entry("^", (base, power) -> LongMath.checkedPow(base, Ints.saturatedCast(power))),
          entry("abs", (zero, value) -> Math.absExact(value)),
          entry("round", CheckedOperation::round),
          entry("bitwiseshiftleft", CheckedOperation::shiftLeft),
          entry("bitwiseshiftright", (value, bits) -> value >> shift(bits)));

  /** These make a long of any operand. */
  private static final ImmutableSet<String> BITWISE =
      ImmutableSet.of(
          "bitwiseand", "bitwiseor", "bitwisexor", "bitwiseshiftleft", "bitwiseshiftright");

  private static final ImmutableSet<String> OTHERS =
      ImmutableSet.of(
          "%",
          "<",
          "<=",
          ">",
          ">=",
          "atan2",
          "cast",
          "copysign",
          "hypot",
          "max",
          "min",
          "nextafter",
          "pow",
          "remainder",
          "scalb");

  private static final Function CAST = new Function.CastFunc();

  private final String name;
  private final @Nullable LongBinaryOperator exact;

  /** Druid's own, on operands that are named by their index. */
  private final Expr unchecked;

  private CheckedOperation(List<Expr> arguments) {
    super(MACRO, arguments);
    name = String.valueOf(arguments.get(0).getLiteralValue());
    exact = EXACT.get(name);
    int count = arguments.size() - 1;
    String operands =
        IntStream.range(0, count).mapToObj(index -> "_" + index).collect(Collectors.joining(","));
    boolean infix = count == 2 && !Character.isLetter(name.charAt(0));
    unchecked =
        Parser.parse(
            infix
                ? operands.replace(",", name)
                : (name.equals(INT) ? "" : name) + "(" + operands + ")",
            ExprMacroTable.nil());
  }

  /** {@code name} is an operator, or a function's name in lower case. */
  static boolean covers(String name) {
    return EXACT.containsKey(name) || BITWISE.contains(name) || OTHERS.contains(name);
  }

  @Override
  public ExprEval<?> eval(ObjectBinding bindings) {
    ExprEval<?> first = args.get(1).eval(bindings);
    if (name.equals(INT)) {
      return requireInt(Casts.respelt(first));
    }
    if (args.size() == 2) {
      requireExact(ExprEval.of(0L), first);
      return unchecked.eval(new Operands(first, first));
    }
    ExprEval<?> second = args.get(2).eval(bindings);
    if (name.equals("cast")) {
      first = Casts.prepared(first, second.asString());
    } else if (isNumber(first) || isNumber(second)) {
      first = Casts.respelt(first);
      second = Casts.respelt(second);
      requireExact(first, second);
    }
    return unchecked.eval(new Operands(first, second));
  }

  @Override
  public @Nullable ExpressionType getOutputType(InputBindingInspector inspector) {
    return name.equals("cast")
        ? CAST.getOutputType(inspector, operands())
        : unchecked.getOutputType(
            operand -> operands().get(operand.equals("_0") ? 0 : 1).getOutputType(inspector));
  }

  /** A filter maps an operation over a list's elements, unless it takes the list whole. */
  @Override
  protected BindingAnalysis supplyAnalyzeInputs() {
    return name.equals("cast")
        ? BindingAnalysis.collectExprs(args)
            .withScalarArguments(CAST.getScalarInputs(operands()))
            .withArrayArguments(CAST.getArrayInputs(operands()))
        : super.supplyAnalyzeInputs();
  }

  /** The fields that it surely takes for numbers. Two texts can also be joined or compared. */
  Stream<String> numericFields() {
    boolean numeric =
        name.equals("cast")
            ? args.get(2).isLiteral()
                && Casts.isNumeric(String.valueOf(args.get(2).getLiteralValue()))
            : !name.matches("[+<>]=?")
                || operands().stream()
                    .anyMatch(each -> each.isLiteral() && each.getLiteralValue() instanceof Number);
    return operands().stream()
        .filter(each -> numeric && each.isIdentifier())
        .map(Expr::getBindingIfIdentifier);
  }

  private List<Expr> operands() {
    return args.subList(1, args.size());
  }

  private void requireExact(ExprEval<?> first, ExprEval<?> second) {
    if (first.value() == null || second.value() == null) {
      return;
    }
    boolean longs = first.type().is(ExprType.LONG) && second.type().is(ExprType.LONG);
    if (!longs && BITWISE.contains(name)) {
      Casts.requireLong(first.asDouble());
      Casts.requireLong(second.asDouble());
    } else if (!longs) {
      if (name.equals("div")) {
        Casts.requireLong(first.asDouble() / second.asDouble());
      }
      return;
    }
    try {
      if (exact != null) {
        long unused = exact.applyAsLong(first.asLong(), second.asLong());
      }
    } catch (ArithmeticException e) {
      throw new ArithmeticException(
          "%s on %s%s is outside the range of a long"
              .formatted(name, args.size() == 2 ? "" : first.value() + " and ", second.value()));
    }
  }

  private static ExprEval<?> requireInt(ExprEval<?> operand) {
    if (!operand.isNumericNull() && Math.abs(operand.asDouble()) > Integer.MAX_VALUE) {
      throw new ArithmeticException(operand.value() + " is outside the range of an int");
    }
    return operand;
  }

  private static boolean isNumber(ExprEval<?> operand) {
    return operand.type().isNumeric() && operand.value() != null;
  }

  private static long negateIfDivisorDoes(long dividend, long divisor) {
    return divisor == -1 ? Math.negateExact(dividend) : dividend;
  }

  private static long round(long value, long places) {
    return places >= 0
        ? value
        : BigDecimal.valueOf(value)
            .setScale((int) Math.max(places, -Long.SIZE), RoundingMode.HALF_UP)
            .longValueExact();
  }

  private static long shiftLeft(long value, long bits) {
    long shifted = value << shift(bits);
    if (shifted >> bits != value) {
      throw new ArithmeticException();
    }
    return shifted;
  }

  /** Java would shift by 64 as by 0. */
  private static int shift(long bits) {
    if (bits < 0 || bits >= Long.SIZE) {
      throw new ArithmeticException();
    }
    return (int) bits;
  }

  private record Macro(String name) implements ExprMacroTable.ExprMacro {
    @Override
    public Expr apply(List<Expr> arguments) {
      validationHelperCheckArgumentRange(arguments, 2, 3);
      return new CheckedOperation(arguments);
    }
  }

  private record Operands(ExprEval<?> first, ExprEval<?> second) implements ObjectBinding {
    @Override
    public @Nullable Object get(String name) {
      return (name.equals("_0") ? first : second).value();
    }

    @Override
    public ExpressionType getType(String name) {
      return (name.equals("_0") ? first : second).type();
    }
  }
}
