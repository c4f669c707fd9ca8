package io.millrace.druid.expression;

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
  private final String text;
  private final Expr unchecked;
  private final Expr expr;

  private Expression(String text, boolean numeric) {
    this.text = text;
    String checked = numeric ? CheckedSource.ofNumber(text) : CheckedSource.of(text);
    unchecked = Parser.parse(text, DruidLibrary.macros());
    expr = Parser.parse(checked, DruidLibrary.macros());
  }

  /** Throws {@link IllegalArgumentException} with the cause if the text is not an expression. */
  public static Expression parse(String text) {
    try {
      return new Expression(text, false);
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
    return expr.analyzeInputs().getRequiredBindings();
  }

  /** The same, but it fails rather than give the joined text of two numbers. */
  public Expression forNumericColumn() {
    return new Expression(text, true);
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
          result.type().is(ExprType.LONG) || (real == Math.rint(real) && Math.abs(real) < 0x1p63);
      return whole && isLong ? (Object) result.asLong() : (Object) real;
    };
  }

  private Supplier<ExprEval<?>> evaluation(Scope scope) {
    Bindings bindings =
        new Bindings(inputs().stream().collect(Collectors.toMap(name -> name, scope::field)));
    // A lambda's parameters look like fields, so an expression with one is remembered only whole.
    Expr remembering =
        expr.stringify().contains("->")
            ? remember(expr, scope, bindings)
            : expr.visit(part -> remember(part, scope, bindings));
    return () -> remembering.eval(bindings);
  }

  /** Each part that reads one field, such as a cast, runs once per distinct value of it. */
  private static Expr remember(Expr part, Scope scope, Bindings bindings) {
    Expr.BindingAnalysis analysis = part.analyzeInputs();
    Set<String> inputs = analysis.getRequiredBindings();
    if (inputs.size() != 1 || part.isIdentifier()) {
      return part;
    }
    return new Remembered(
        part, analysis, scope.oncePerValue(inputs.iterator().next(), () -> part.eval(bindings)));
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

  private record Remembered(Expr part, Expr.BindingAnalysis analysis, Supplier<ExprEval<?>> result)
      implements Expr {
    @Override
    public ExprEval<?> eval(ObjectBinding bindings) {
      return result.get();
    }

    @Override
    public String stringify() {
      return part.stringify();
    }

    @Override
    public Expr visit(Shuttle shuttle) {
      return shuttle.visit(this);
    }

    @Override
    public BindingAnalysis analyzeInputs() {
      return analysis;
    }

    @Override
    public @Nullable ExpressionType getOutputType(InputBindingInspector inspector) {
      return part.getOutputType(inspector);
    }
  }
}
