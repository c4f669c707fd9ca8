package io.millrace.druid.expression;

import io.millrace.druid.time.TimeFormat;
import io.millrace.druid.time.Times;
import io.millrace.druid.time.UnclearTimeException;
import java.util.List;
import java.util.Objects;
import java.util.function.ToLongFunction;
import org.apache.druid.math.expr.Expr;
import org.apache.druid.math.expr.ExprEval;
import org.apache.druid.math.expr.ExprMacroTable;
import org.apache.druid.math.expr.ExpressionType;
import org.joda.time.DateTimeZone;
import org.jspecify.annotations.Nullable;

/**
 * Stands in for one of Druid's functions that read a time, so that it reads as a {@code
 * timestampSpec} does. An unclear time fails the expression.
 *
 * @param lenient whether text of another shape is null, and whether a zone may be given
 */
record TimeParsingMacro(String name, long unitMillis, boolean lenient)
    implements ExprMacroTable.ExprMacro {
  static final List<TimeParsingMacro> ALL =
      List.of(
          new TimeParsingMacro("timestamp_parse", 1, true),
          new TimeParsingMacro("timestamp", 1, false),
          new TimeParsingMacro("unix_timestamp", 1_000, false));

  @Override
  public Expr apply(List<Expr> arguments) {
    validationHelperCheckArgumentRange(arguments, 1, lenient ? 3 : 2);
    return new Call(this, arguments);
  }

  private record Reader(@Nullable String pattern, ToLongFunction<String> millis) {
    static Reader of(@Nullable String pattern, DateTimeZone zone) {
      return new Reader(pattern, TimeFormat.ofFunction(pattern, zone));
    }
  }

  private static final class Call extends ExprMacroTable.BaseScalarMacroFunctionExpr {
    private final TimeParsingMacro function;
    private final DateTimeZone zone;
    private Reader last;

    Call(TimeParsingMacro function, List<Expr> arguments) {
      super(function, arguments);
      this.function = function;
      zone =
          arguments.size() > 2 && arguments.get(2).getLiteralValue() instanceof String id
              ? Times.zone(id)
              : DateTimeZone.UTC;
      // A bad pattern refuses the spec.
      boolean fixed = arguments.size() > 1 && arguments.get(1).isLiteral();
      last = Reader.of(fixed ? (String) arguments.get(1).getLiteralValue() : null, zone);
    }

    @Override
    public ExprEval<?> eval(ObjectBinding bindings) {
      String text = args.get(0).eval(bindings).asString();
      if (text == null) {
        return ExprEval.ofLong(null);
      }
      String pattern = args.size() > 1 ? args.get(1).eval(bindings).asString() : null;
      Reader reader = last;
      if (!Objects.equals(reader.pattern, pattern)) {
        reader = Reader.of(pattern, zone);
        last = reader;
      }
      try {
        return ExprEval.of(reader.millis.applyAsLong(text) / function.unitMillis);
      } catch (UnclearTimeException e) {
        throw new UnclearTimeException("\"" + text + "\" is no clear time: " + e.getMessage());
      } catch (IllegalArgumentException e) {
        if (function.lenient) {
          return ExprEval.ofLong(null);
        }
        throw e;
      }
    }

    @Override
    public ExpressionType getOutputType(InputBindingInspector inspector) {
      return ExpressionType.LONG;
    }
  }
}
