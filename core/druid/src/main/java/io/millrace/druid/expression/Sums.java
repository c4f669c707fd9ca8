package io.millrace.druid.expression;

import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableSet;
import org.antlr.v4.runtime.tree.ParseTree;
import org.apache.druid.math.expr.antlr.ExprParser;

/** Tells a {@code +} that is meant to add from one that may be meant to join texts. */
final class Sums {
  /** These give one of their operands as it is. */
  private static final ImmutableSet<String> CHOICES =
      ImmutableSet.of("case_searched", "case_simple", "coalesce", "greatest", "if", "least", "nvl");

  private Sums() {}

  /** {@code numeric} says whether the result of the whole expression is read as a number. */
  static boolean isSum(ParseTree node, boolean numeric) {
    return operation(node).equals("+") && !joinsLiteral(node) && isReadAsNumber(node, numeric);
  }

  private static boolean joinsLiteral(ParseTree node) {
    return node instanceof ExprParser.StringContext
        || ((node instanceof ExprParser.NestedExprContext || operation(node).equals("+"))
            && SyntaxTree.children(node).stream().anyMatch(Sums::joinsLiteral));
  }

  private static boolean isReadAsNumber(ParseTree node, boolean numeric) {
    for (ParseTree user = node.getParent(); user != null; user = user.getParent()) {
      if (user instanceof ExprParser.NestedExprContext
          || user instanceof ExprParser.FnArgsContext) {
        continue;
      }
      String name = operation(user);
      if (name.equals("cast") && user instanceof ExprParser.FunctionExprContext cast) {
        return Casts.isNumeric(cast.fnArgs().getChild(2).getText());
      }
      if (CheckedOperation.takesOnlyNumbers(name) || hasNumberOperand(user)) {
        return true;
      }
      if (!name.equals("+") && !CHOICES.contains(name)) {
        return false;
      }
    }
    return numeric;
  }

  private static boolean hasNumberOperand(ParseTree node) {
    return SyntaxTree.children(node).stream()
        .anyMatch(
            each ->
                each instanceof ExprParser.LongExprContext
                    || each instanceof ExprParser.DoubleExprContext);
  }

  /** The node's operator or function, if it has one. */
  private static String operation(ParseTree node) {
    if (node instanceof ExprParser.FunctionExprContext
        || node instanceof ExprParser.UnaryOpExprContext) {
      return Ascii.toLowerCase(node.getChild(0).getText());
    }
    return node.getChildCount() == 3 && node.getChild(0) instanceof ExprParser.ExprContext
        ? node.getChild(1).getText()
        : "";
  }
}
