package io.millrace.druid.expression;

import com.google.common.base.Suppliers;
import io.millrace.columns.ExactIntegers;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.druid.math.expr.Expr;
import org.apache.druid.math.expr.ExprEval;
import org.apache.druid.math.expr.ExprType;
import org.apache.druid.math.expr.ExpressionType;
import org.apache.druid.math.expr.Parser;
import org.apache.druid.segment.nested.StructuredData;
import org.jspecify.annotations.Nullable;

/** An expression in Druid's language. */
public final class Expression {
  private final Expr written;
  private final Expr unchecked;
  private final String checkedText;
  private final Expr expr;
  private final Set<String> inputs;
  private final Supplier<Expression> forNumericColumn = Suppliers.memoize(this::readAsNumber);

  private Expression(Expr written, String checkedText) {
    this.written = written;
    this.checkedText = checkedText;
    unchecked = Parser.flatten(written);
    expr = Parser.parse(checkedText, DruidLibrary.macros());
    inputs = expr.analyzeInputs().getRequiredBindings();
  }

  /** Throws {@link IllegalArgumentException} with the cause if the text is not an expression. */
  public static Expression parse(String text) {
    try {
      Expr written = Parser.parse(text, DruidLibrary.macros(), false);
      return new Expression(written, CheckedSource.of(written, false));
    } catch (RuntimeException e) {
      throw new IllegalArgumentException(e.getMessage(), e);
    }
  }

  /** With each operation on numbers a {@link CheckedOperation}. */
  public Expr expr() {
    return expr;
  }

  /** As Druid runs it. */
  public Expr unchecked() {
    return unchecked;
  }

  /** The fields that it reads. */
  public Set<String> inputs() {
    return inputs;
  }

  /** The same, but it fails rather than give the joined text of two numbers. */
  public Expression forNumericColumn() {
    return forNumericColumn.get();
  }

  /** Its shape, if it is no more than arithmetic. */
  public Optional<Arithmetic> arithmetic() {
    return Arithmetic.of(unchecked);
  }

  /** Evaluates to null, a number, a string or an array, for the scope's current event. */
  public Supplier<@Nullable Object> bind(Scope scope) {
    Supplier<ExprEval<?>> result = evaluation(scope);
    return () -> StructuredData.unwrap(result.get().value());
  }

  /**
   * Evaluates as an aggregator's expression does, to null, a number, or text for its column to
   * read. If a {@code whole} number is wanted, it is a long wherever that loses nothing.
   */
  public Supplier<@Nullable Object> bindAsNumber(Scope scope, boolean whole) {
    Supplier<ExprEval<?>> evaluation = evaluation(scope);
    return () -> {
      ExprEval<?> result = evaluation.get();
      if (result.type().is(ExprType.STRING)) {
        return result.value();
      }
      if (result.isNumericNull()) {
        return null;
      }
      double real = result.asDouble();
      boolean isLong =
          result.type().is(ExprType.LONG)
              || (real == Math.rint(real) && ExactIntegers.fitsLong(real));
      return whole && isLong ? (Object) result.asLong() : (Object) real;
    };
  }

  private Expression readAsNumber() {
    String numeric = CheckedSource.of(written, true);
    return numeric.equals(checkedText) ? this : new Expression(written, numeric);
  }

  private Supplier<ExprEval<?>> evaluation(Scope scope) {
    Bindings bindings =
        new Bindings(inputs.stream().collect(Collectors.toMap(name -> name, scope::field)));
    if (inputs.size() == 1 && !expr.isIdentifier()) {
      return scope.oncePerValue(inputs.iterator().next(), () -> expr.eval(bindings));
    }
    // A lambda's parameters look like fields, so an expression with one is remembered only whole.
    Expr remembering = checkedText.contains("->") ? expr : Part.remembering(expr, scope, bindings);
    return () -> remembering.eval(bindings);
  }

  public record Bindings(Map<String, Supplier<@Nullable Object>> fields)
      implements Expr.ObjectBinding {
    @Override
    public @Nullable Object get(String name) {
      return eval(name).value();
    }

    @Override
    public ExpressionType getType(String name) {
      return eval(name).type();
    }

    private ExprEval<?> eval(String name) {
      Supplier<@Nullable Object> field = fields.get(name);
      return ExprEval.bestEffortOf(field == null ? null : field.get());
    }
  }
}
