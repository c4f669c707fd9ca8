package io.millrace.druid.expression;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import io.millrace.columns.NumberText;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.util.List;
import java.util.function.LongBinaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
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

  /** A {@code +} whose result is read as a number. */
  static final String SUM = "sum";

  /** From here on a double cannot hold every integer. */
  private static final double EXACT_LIMIT = 0x1p53;

  /** These make a long of any operand. */
  private static final ImmutableSet<String> BITWISE =
      ImmutableSet.of(
          "bitwisecomplement",
          "bitwiseand",
          "bitwiseor",
          "bitwisexor",
          "bitwiseshiftleft",
          "bitwiseshiftright");

  private static final ImmutableSet<String> ORDERING = words("< <= > >= greatest least");

  /** These have a meaning on text too, and so read it as a number only beside one. */
  private static final ImmutableSet<String> ON_TEXT =
      Sets.union(ORDERING, words("+ == != " + SUM)).immutableCopy();

  private static final ImmutableSet<String> ROUNDING = words("ceil floor rint");

  /** With {@link LongOperations} and {@link #BITWISE}, these make an integer of integers. */
  private static final ImmutableSet<String> INTEGRAL =
      Sets.union(ROUNDING, words("% greatest least max min")).immutableCopy();

  private static final ImmutableSet<String> OTHERS =
      words(
          "acos asin atan atan2 cast cbrt copysign cos cosh cot exp expm1 getexponent hypot log"
              + " log10 log1p nextafter nextup pow remainder scalb signum sin sinh sqrt tan tanh"
              + " todegrees toradians ulp");

  private static final ExprEval<?> ZERO = ExprEval.ofLong(0L);
  private static final Function CAST = new Function.CastFunc();

  private final String name;
  private final @Nullable LongBinaryOperator exact;
  private final boolean onText;
  private final boolean ordersFields;

  /** Druid's own, on operands that are named by their index. */
  private final Expr unchecked;

  private CheckedOperation(List<Expr> arguments) {
    super(MACRO, arguments);
    name = String.valueOf(arguments.get(0).getLiteralValue());
    exact = LongOperations.EXACT.get(name);
    int count = arguments.size() - 1;
    String operands =
        IntStream.range(0, count).mapToObj(index -> "_" + index).collect(Collectors.joining(","));
    String druids = name.equals(SUM) ? "+" : name;
    boolean infix = count == 2 && !Character.isLetter(druids.charAt(0));
    unchecked =
        Parser.parse(
            infix
                ? operands.replace(",", druids)
                : (name.equals(INT) ? "" : druids) + "(" + operands + ")",
            ExprMacroTable.nil());
    onText = ON_TEXT.contains(name);
    // A literal in quotes says that text is meant.
    ordersFields = ORDERING.contains(name) && operands().stream().noneMatch(Expr::isLiteral);
    // Druid remembers this. Asked for first at the top of a long chain, it would overflow the
    // stack.
    var unused = analyzeInputs();
  }

  /** {@code name} is an operator, or a function's name in lower case. */
  static boolean covers(String name) {
    return isIntegral(name) || ON_TEXT.contains(name) || OTHERS.contains(name);
  }

  /** Whether it reads text as a number, whatever its other operands are. */
  static boolean takesOnlyNumbers(String name) {
    return covers(name) && !ON_TEXT.contains(name) && !name.equals("cast");
  }

  @Override
  public ExprEval<?> eval(ObjectBinding bindings) {
    ExprEval<?>[] values = new ExprEval<?>[args.size() - 1];
    boolean hasText = false;
    boolean hasNumber = false;
    for (int i = 0; i < values.length; i++) {
      values[i] = args.get(i + 1).eval(bindings);
      hasText |= values[i].value() instanceof String;
      hasNumber |= isNumber(values[i]);
    }
    if (name.equals(INT)) {
      return requireInt(Casts.respelt(values[0]));
    }
    if (name.equals("cast")) {
      values[0] = Casts.prepared(values[0], values[1].asString());
      return unchecked.eval(new Operands(values));
    }
    if (!hasText) {
      return calculate(values);
    }
    return onText && !hasNumber ? onTexts(values) : onTextsAsNumbers(values);
  }

  @Override
  public @Nullable ExpressionType getOutputType(InputBindingInspector inspector) {
    return name.equals("cast")
        ? CAST.getOutputType(inspector, operands())
        : unchecked.getOutputType(
            operand -> operands().get(Operands.index(operand)).getOutputType(inspector));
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

  private List<Expr> operands() {
    return args.subList(1, args.size());
  }

  private ExprEval<?> onTexts(ExprEval<?>[] values) {
    ExprEval<?> result = unchecked.eval(new Operands(values));
    if (name.equals(SUM)) {
      TextOperands.requireNoJoinedNumbers(values[0], values[1]);
    } else if (ordersFields) {
      // The greatest or least has only to be in order with each of the others.
      ExprEval<?> pivot = result.value() instanceof String ? result : values[0];
      for (ExprEval<?> value : values) {
        TextOperands.requireOneOrder(pivot, value);
      }
    }
    return result;
  }

  /** Calculates with doubles, as Druid does, unless they would lose digits of an integer. */
  private ExprEval<?> onTextsAsNumbers(ExprEval<?>[] values) {
    ExprEval<?>[] doubles = new ExprEval<?>[values.length];
    boolean large = false;
    for (int i = 0; i < values.length; i++) {
      doubles[i] = TextOperands.asDouble(values[i]);
      large |= isLarge(doubles[i]);
    }
    if (name.equals("round") && values.length == 2 && values[1].value() instanceof String) {
      doubles[1] = doubles[1].castTo(ExpressionType.LONG);
    }
    ExprEval<?> result = unchecked.eval(new Operands(doubles));
    BigInteger[] integers = large || isLarge(result) ? TextOperands.asIntegers(values) : null;
    if (integers != null) {
      return onIntegers(integers, result);
    }
    requireExact(doubles);
    return result;
  }

  private ExprEval<?> onIntegers(BigInteger[] integers, ExprEval<?> approximate) {
    if (name.equals("/") || name.equals("safe_divide")) {
      if (integers[1].signum() == 0) {
        return approximate;
      }
      double quotient =
          new BigDecimal(integers[0])
              .divide(new BigDecimal(integers[1]), MathContext.DECIMAL128)
              .doubleValue();
      if (Math.abs(quotient) < EXACT_LIMIT) {
        return ExprEval.ofDouble(quotient);
      }
    }
    ExprEval<?>[] longs = new ExprEval<?>[integers.length];
    for (int i = 0; i < longs.length; i++) {
      if (integers[i].bitLength() < Long.SIZE) {
        longs[i] = ExprEval.ofLong(integers[i].longValue());
      } else if (isIntegral(name)) {
        throw Casts.outsideLongs(integers[i]);
      } else {
        return approximate;
      }
    }
    return calculate(longs);
  }

  private ExprEval<?> calculate(ExprEval<?>[] values) {
    // Druid would round a long by way of a double.
    if (isLarge(values[0]) && ROUNDING.contains(name)) {
      return values[0];
    }
    requireExact(values);
    return unchecked.eval(new Operands(values));
  }

  private void requireExact(ExprEval<?>[] values) {
    requireExact(values.length == 1 ? ZERO : values[0], values[values.length - 1]);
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
              .formatted(
                  name.equals(SUM) ? "+" : name,
                  args.size() == 2 ? "" : first.value() + " and ",
                  second.value()));
    }
  }

  private static ExprEval<?> requireInt(ExprEval<?> operand) {
    if (!operand.isNumericNull() && Math.abs(operand.asDouble()) > Integer.MAX_VALUE) {
      throw new ArithmeticException(operand.value() + " is outside the range of an int");
    }
    return operand;
  }

  private static ImmutableSet<String> words(String text) {
    return ImmutableSet.copyOf(Splitter.on(' ').split(text));
  }

  private static boolean isIntegral(String name) {
    return LongOperations.EXACT.containsKey(name)
        || BITWISE.contains(name)
        || INTEGRAL.contains(name);
  }

  private static boolean isLarge(ExprEval<?> operand) {
    return isNumber(operand) && Math.abs(operand.asDouble()) >= EXACT_LIMIT;
  }

  private static boolean isNumber(ExprEval<?> operand) {
    return operand.type().isNumeric() && operand.value() != null;
  }

  private record Macro(String name) implements ExprMacroTable.ExprMacro {
    @Override
    public Expr apply(List<Expr> arguments) {
      validationHelperCheckMinArgumentCount(arguments, 2);
      return new CheckedOperation(arguments);
    }
  }
}
