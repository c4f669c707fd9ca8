package io.millrace.druid.expression;

import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import java.util.IdentityHashMap;
import java.util.Set;
import org.antlr.v4.runtime.tree.ParseTree;
import org.apache.druid.math.expr.antlr.ExprParser;
import org.jspecify.annotations.Nullable;

/** Tells a {@code +} that is meant to add from one that may be meant to join texts. */
final class Sums {
  /** These give one of their operands as it is. */
  private static final ImmutableSet<String> CHOICES =
      ImmutableSet.of("case_searched", "case_simple", "coalesce", "greatest", "if", "least", "nvl");

  private final boolean numeric;
  private final Set<ParseTree> joiningLiteral = Sets.newIdentityHashSet();
  private final IdentityHashMap<ParseTree, Boolean> readAsNumber = new IdentityHashMap<>();

  /** {@code numeric} says whether the result of the whole expression is read as a number. */
  Sums(boolean numeric) {
    this.numeric = numeric;
  }

  /** To be asked of every node, after those below it. */
  boolean isSum(ParseTree node) {
    boolean isPlus = operation(node).equals("+");
    if (node instanceof ExprParser.StringContext
        || ((isPlus || node instanceof ExprParser.NestedExprContext)
            && SyntaxTree.children(node).stream().anyMatch(joiningLiteral::contains))) {
      joiningLiteral.add(node);
      return false;
    }
    return isPlus && readsNumbers(node.getParent());
  }

  private boolean readsNumbers(@Nullable ParseTree user) {
    if (user == null) {
      return numeric;
    }
    if (!readAsNumber.containsKey(user)) {
      readAsNumber.put(user, decide(user));
    }
    return readAsNumber.get(user);
  }

  private boolean decide(ParseTree user) {
    if (user instanceof ExprParser.NestedExprContext || user instanceof ExprParser.FnArgsContext) {
      return readsNumbers(user.getParent());
    }
    String name = operation(user);
    if (name.equals("cast") && user instanceof ExprParser.FunctionExprContext cast) {
      return Casts.isNumeric(cast.fnArgs().getChild(2).getText());
    }
    return CheckedOperation.takesOnlyNumbers(name)
        || hasNumberOperand(user)
        || ((name.equals("+") || CHOICES.contains(name)) && readsNumbers(user.getParent()));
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
