package io.millrace.druid.expression;

import static java.util.Objects.requireNonNull;

import com.google.common.graph.Traverser;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.antlr.v4.runtime.ANTLRInputStream;
import org.antlr.v4.runtime.CommonTokenStream;
import org.antlr.v4.runtime.tree.ParseTree;
import org.apache.druid.math.expr.antlr.ExprLexer;
import org.apache.druid.math.expr.antlr.ExprParser;

/** An expression as Druid's grammar reads it. A chain of operators is as deep as it is long. */
final class SyntaxTree {
  private final ParseTree root;

  /** It reports no error: Druid's own parser does that. */
  SyntaxTree(String expression) {
    ExprParser parser = new ExprParser(new CommonTokenStream(lexer(expression)));
    parser.removeErrorListeners();
    root = parser.expr();
  }

  static ExprLexer lexer(String expression) {
    ExprLexer lexer = new ExprLexer(new ANTLRInputStream(expression));
    lexer.removeErrorListeners();
    return lexer;
  }

  /** How many operators, calls and brackets its deepest value is inside. */
  int depth() {
    return this.<Integer>fold(
            (node, depths) ->
                children(node).stream().mapToInt(depths::apply).max().orElse(0)
                    + (node instanceof ExprParser.ExprContext ? 1 : 0))
        - 1;
  }

  /** Makes each node's result from those of the nodes below it, without recursion. */
  <T> T fold(BiFunction<ParseTree, Function<ParseTree, T>, T> step) {
    IdentityHashMap<ParseTree, T> results = new IdentityHashMap<>();
    for (ParseTree node : Traverser.forTree(SyntaxTree::children).depthFirstPostOrder(root)) {
      results.put(node, step.apply(node, below -> requireNonNull(results.get(below))));
    }
    return requireNonNull(results.get(root));
  }

  static List<ParseTree> children(ParseTree node) {
    return IntStream.range(0, node.getChildCount()).mapToObj(node::getChild).toList();
  }
}
