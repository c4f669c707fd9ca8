package io.millrace.druid.expression;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.druid.math.expr.Expr;
import org.apache.druid.math.expr.Parser;
import org.jspecify.annotations.Nullable;

/** The shape of an expression that only casts, adds, subtracts, multiplies and divides. */
public sealed interface Arithmetic {
  /** A field of the event. */
  record Named(String field) implements Arithmetic {}

  /** A literal other than null. */
  record Constant(Object value) implements Arithmetic {}

  /** A cast to a long if {@code whole}, and otherwise to a double. */
  record Cast(Arithmetic operand, boolean whole) implements Arithmetic {}

  /** {@code operator} is one of {@code + - * /}. */
  record Operation(Arithmetic left, char operator, Arithmetic right) implements Arithmetic {}

  /** Druid hides the classes of its operators, so each part is known by how it prints. */
  static Optional<Arithmetic> of(Expr expr) {
    Deque<String> texts = new ArrayDeque<>();
    Deque<Arithmetic> shapes = new ArrayDeque<>();
    AtomicBoolean isArithmetic = new AtomicBoolean(true);
    // It stands for each operation that is known, which keeps the text of the next one short.
    Expr known = Parser.identifier("known");
    expr.visit(
        part -> {
          Arithmetic shape = isArithmetic.get() ? shape(part, texts, shapes) : null;
          if (shape == null) {
            isArithmetic.set(false);
            return part;
          }
          Expr shown = part.isLiteral() || part.isIdentifier() ? part : known;
          texts.push(shown.stringify());
          shapes.push(shape);
          return shown;
        });
    return isArithmetic.get() ? Optional.of(shapes.pop()) : Optional.empty();
  }

  private static @Nullable Arithmetic shape(
      Expr part, Deque<String> texts, Deque<Arithmetic> shapes) {
    if (part.isIdentifier()) {
      return new Named(part.getBindingIfIdentifier());
    }
    if (part.isLiteral() && !part.isNullLiteral()) {
      return new Constant(part.getLiteralValue());
    }
    if (shapes.size() < 2) {
      return null;
    }
    String text = part.stringify();
    String rightText = texts.pop();
    String leftText = texts.pop();
    Arithmetic right = shapes.pop();
    Arithmetic left = shapes.pop();
    for (char operator : "+-*/".toCharArray()) {
      if (text.equals("(%s %s %s)".formatted(leftText, operator, rightText))) {
        return new Operation(left, operator, right);
      }
    }
    for (String type : List.of("LONG", "DOUBLE")) {
      if (text.equalsIgnoreCase("cast(%s, '%s')".formatted(leftText, type))) {
        return new Cast(left, type.equals("LONG"));
      }
    }
    return null;
  }
}
