package io.millrace.druid.expression;

import org.apache.druid.math.expr.Expr;
import org.apache.druid.math.expr.ExprEval;
import org.apache.druid.math.expr.ExpressionType;
import org.jspecify.annotations.Nullable;

/**
 * The values of operands, for an expression that names each by its index: {@code _0}, {@code _1}.
 */
final class Operands implements Expr.ObjectBinding {
  private final ExprEval<?>[] values;

  Operands(ExprEval<?>[] values) {
    this.values = values;
  }

  static int index(String name) {
    return Integer.parseInt(name, 1, name.length(), 10);
  }

  @Override
  public @Nullable Object get(String name) {
    return values[index(name)].value();
  }

  @Override
  public ExpressionType getType(String name) {
    return values[index(name)].type();
  }
}
