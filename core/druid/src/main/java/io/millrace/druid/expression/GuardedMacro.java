package io.millrace.druid.expression;

import com.google.common.collect.ImmutableMap;
import io.millrace.druid.time.Times;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.druid.math.expr.Expr;
import org.apache.druid.math.expr.ExprEval;
import org.apache.druid.math.expr.ExprMacroTable;
import org.apache.druid.math.expr.ExpressionType;
import org.apache.druid.math.expr.Parser;
import org.jspecify.annotations.Nullable;

/**
 * One of Druid's functions. A {@code regexp_} one runs under {@link TimedRegex}, and one on times
 * refuses a zone that it would silently take for UTC.
 */
record GuardedMacro(ExprMacroTable.ExprMacro macro) implements ExprMacroTable.ExprMacro {
  private static final ImmutableMap<String, Integer> ZONE_ARGUMENT =
      ImmutableMap.of(
          "timestamp_format", 2,
          "timestamp_extract", 2,
          "timestamp_floor", 3,
          "timestamp_ceil", 3,
          "timestamp_shift", 3);

  @Override
  public String name() {
    return macro.name();
  }

  @Override
  public Expr apply(List<Expr> arguments) {
    int position = ZONE_ARGUMENT.getOrDefault(name(), arguments.size());
    if (position < arguments.size()
        && arguments.get(position).isLiteral()
        && arguments.get(position).getLiteralValue() instanceof String zone) {
      Times.zone(zone);
    }
    if (!name().startsWith("regexp_")) {
      return macro.apply(arguments);
    }
    // Druid's function gets the operands' values, or each call around another would double the
    // work.
    List<Expr> operands =
        IntStream.range(0, arguments.size())
            .mapToObj(
                at ->
                    arguments.get(at).isLiteral() ? arguments.get(at) : Parser.identifier("_" + at))
            .toList();
    return new Guarded(this, arguments, macro.apply(operands));
  }

  private static final class Guarded extends ExprMacroTable.BaseScalarMacroFunctionExpr {
    private final Expr call;
    private @Nullable Pattern last;

    Guarded(GuardedMacro macro, List<Expr> arguments, Expr call) {
      super(macro, arguments);
      this.call = call;
    }

    @Override
    public ExprEval<?> eval(ObjectBinding bindings) {
      ExprEval<?>[] values = new ExprEval<?>[args.size()];
      for (int at = 0; at < values.length; at++) {
        values[at] = args.get(at).eval(bindings);
      }
      String text = values[0].asString();
      String regex = values[1].asString();
      if (text != null && regex != null) {
        Pattern pattern = last;
        if (pattern == null || !pattern.pattern().equals(regex)) {
          pattern = Pattern.compile(regex);
          last = pattern;
        }
        TimedRegex.tryOut(pattern, text);
      }
      return call.eval(new Operands(values));
    }

    @Override
    public @Nullable ExpressionType getOutputType(InputBindingInspector inspector) {
      return call.getOutputType(inspector);
    }
  }
}
