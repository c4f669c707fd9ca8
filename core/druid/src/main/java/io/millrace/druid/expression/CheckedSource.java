package io.millrace.druid.expression;

import com.google.common.base.Ascii;
import com.google.common.collect.Lists;
import com.google.common.primitives.Longs;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.antlr.v4.runtime.tree.ParseTree;
import org.apache.druid.math.expr.Expr;
import org.apache.druid.math.expr.Parser;
import org.apache.druid.math.expr.antlr.ExprParser;

/**
 * Rewrites an expression so that each operation on numbers is a {@link CheckedOperation}. Druid
 * hides the classes of its operators, and its filters take only text, so this works on the text.
 */
final class CheckedSource {
  private CheckedSource() {}

  static String of(String expression) {
    return of(Parser.parse(expression, DruidLibrary.macros(), false), false);
  }

  /** {@code numeric} says whether the expression's result is read as a number. */
  static String of(Expr unflattened, boolean numeric) {
    Sums sums = new Sums(numeric);
    // Druid's parser forgives some slips, which its own spelling of the result no longer has.
    return new SyntaxTree(unflattened.stringify())
        .fold((node, rewritten) -> rewrite(node, rewritten, sums.isSum(node)));
  }

  private static String rewrite(
      ParseTree node, Function<ParseTree, String> rewritten, boolean isSum) {
    if (node instanceof ExprParser.LongExprContext) {
      requireLong(node);
    }
    if (node.getChildCount() == 0) {
      return node.getText();
    }
    ParseTree first = node.getChild(0);
    if (node instanceof ExprParser.FunctionExprContext call
        && isCovered(first)
        && call.fnArgs() != null) {
      return checked(first.getText(), rewritten.apply(call.fnArgs()));
    }
    if (node instanceof ExprParser.FunctionExprContext call
        && Ascii.equalsIgnoreCase(first.getText(), "timestamp_shift")) {
      List<String> arguments =
          new ArrayList<>(
              Lists.transform(
                  call.fnArgs().getRuleContexts(ExprParser.ExprContext.class), rewritten::apply));
      // Druid cuts the count of steps down to an int.
      arguments.set(2, checked(CheckedOperation.INT, arguments.get(2)));
      return "timestamp_shift(" + String.join(", ", arguments) + ")";
    }
    // The least long can be written only as a negative literal.
    if (node instanceof ExprParser.UnaryOpExprContext unary
        && isCovered(first)
        && !(unary.expr() instanceof ExprParser.LongExprContext)) {
      return checked(first.getText(), rewritten.apply(unary.expr()));
    }
    if (first instanceof ExprParser.ExprContext
        && node.getChildCount() == 3
        && isCovered(node.getChild(1))) {
      return checked(
          isSum ? CheckedOperation.SUM : node.getChild(1).getText(),
          rewritten.apply(first) + ", " + rewritten.apply(node.getChild(2)));
    }
    return SyntaxTree.children(node).stream().map(rewritten).collect(Collectors.joining(" "));
  }

  private static void requireLong(ParseTree literal) {
    boolean negated =
        literal.getParent() instanceof ExprParser.UnaryOpExprContext unary
            && unary.getChild(0).getText().equals("-");
    String number = (negated ? "-" : "") + literal.getText();
    if (Longs.tryParse(number) == null) {
      throw new IllegalArgumentException(
          "%s is outside the range of a long; write '%s' for text, or %s.0 for a double"
              .formatted(number, number, number));
    }
  }

  private static boolean isCovered(ParseTree operation) {
    return CheckedOperation.covers(Ascii.toLowerCase(operation.getText()));
  }

  private static String checked(String operation, String operands) {
    return "%s('%s', %s)"
        .formatted(CheckedOperation.MACRO.name(), Ascii.toLowerCase(operation), operands);
  }
}
