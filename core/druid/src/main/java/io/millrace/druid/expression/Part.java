package io.millrace.druid.expression;

import java.util.Set;
import java.util.function.Supplier;
import org.apache.druid.math.expr.Expr;
import org.apache.druid.math.expr.ExprEval;
import org.apache.druid.math.expr.ExpressionType;
import org.jspecify.annotations.Nullable;

/**
 * A part of an expression whose fields are known. Druid's analysis and visitors stop at it, so a
 * pass over a whole expression looks at each part once.
 */
final class Part implements Expr {
  private final Expr expr;
  private final BindingAnalysis fields;
  private final Supplier<ExprEval<?>> result;

  private Part(Expr expr, BindingAnalysis fields, Supplier<ExprEval<?>> result) {
    this.expr = expr;
    this.fields = fields;
    this.result = result;
  }

  /** Each largest part that reads one field, such as a cast, runs once per distinct value of it. */
  static Expr remembering(Expr whole, Scope scope, ObjectBinding bindings) {
    Expr top =
        whole.visit(
            each -> each.isLiteral() || each.isIdentifier() ? each : of(each, scope, bindings));
    return top instanceof Part part ? part.expr : top;
  }

  /** The operands of the expression are parts already. */
  private static Part of(Expr expr, Scope scope, ObjectBinding bindings) {
    BindingAnalysis fields = expr.analyzeInputs();
    boolean readsSeveral = fields.getRequiredBindings().size() > 1;
    Expr plain =
        expr.visit(
            each ->
                each instanceof Part operand
                    ? (readsSeveral ? operand.remembered(scope) : operand.expr)
                    : each);
    return new Part(plain, fields, () -> plain.eval(bindings));
  }

  private Expr remembered(Scope scope) {
    Set<String> names = fields.getRequiredBindings();
    return names.size() == 1
        ? new Part(expr, fields, scope.oncePerValue(names.iterator().next(), result))
        : expr;
  }

  @Override
  public ExprEval<?> eval(ObjectBinding bindings) {
    return result.get();
  }

  @Override
  public String stringify() {
    return expr.stringify();
  }

  @Override
  public Expr visit(Shuttle shuttle) {
    return shuttle.visit(this);
  }

  @Override
  public BindingAnalysis analyzeInputs() {
    return fields;
  }

  @Override
  public @Nullable ExpressionType getOutputType(InputBindingInspector inspector) {
    return expr.getOutputType(inspector);
  }
}
