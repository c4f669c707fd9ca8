package io.millrace.druid.expression;

import java.util.List;
import java.util.regex.Pattern;
import org.apache.druid.math.expr.Expr;
import org.apache.druid.math.expr.ExprEval;
import org.apache.druid.math.expr.ExprMacroTable;
import org.apache.druid.math.expr.ExpressionType;
import org.jspecify.annotations.Nullable;

/** Puts Druid's {@code regexp_} functions under {@link TimedRegex}. */
record TimedRegexMacro(ExprMacroTable.ExprMacro macro) implements ExprMacroTable.ExprMacro {
  @Override
  public String name() {
    return macro.name();
  }

  @Override
  public Expr apply(List<Expr> arguments) {
    Expr call = macro.apply(arguments);
    return name().startsWith("regexp_") ? new Guarded(this, arguments, call) : call;
  }

  private static final class Guarded extends ExprMacroTable.BaseScalarMacroFunctionExpr {
    private final Expr call;
    private @Nullable Pattern last;

    Guarded(TimedRegexMacro macro, List<Expr> arguments, Expr call) {
      super(macro, arguments);
      this.call = call;
    }

    @Override
    public ExprEval<?> eval(ObjectBinding bindings) {
      String text = args.get(0).eval(bindings).asString();
      String regex = args.get(1).eval(bindings).asString();
      if (text != null && regex != null) {
        Pattern pattern = last;
        if (pattern == null || !pattern.pattern().equals(regex)) {
          pattern = Pattern.compile(regex);
          last = pattern;
        }
        TimedRegex.tryOut(pattern, text);
      }
      return call.eval(bindings);
    }

    @Override
    public @Nullable ExpressionType getOutputType(InputBindingInspector inspector) {
      return call.getOutputType(inspector);
    }
  }
}
