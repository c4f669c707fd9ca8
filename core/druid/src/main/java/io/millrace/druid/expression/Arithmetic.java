package io.millrace.druid.expression;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import org.apache.druid.math.expr.Expr;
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
    List<Expr> operandsFirst = new ArrayList<>();
    expr.visit(
        part -> {
          operandsFirst.add(part);
          return part;
        });
    Deque<String> texts = new ArrayDeque<>();
    Deque<Arithmetic> shapes = new ArrayDeque<>();
    for (Expr part : operandsFirst) {
      Arithmetic shape = null;
      if (part.isIdentifier()) {
        shape = new Named(part.getBindingIfIdentifier());
      } else if (part.isLiteral() && !part.isNullLiteral()) {
        shape = new Constant(part.getLiteralValue());
      } else if (shapes.size() >= 2) {
        shape = binary(part.stringify(), texts, shapes);
      }
      if (shape == null) {
        return Optional.empty();
      }
      texts.push(part.stringify());
      shapes.push(shape);
    }
    return Optional.of(shapes.pop());
  }

  private static @Nullable Arithmetic binary(
      String text, Deque<String> texts, Deque<Arithmetic> shapes) {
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
