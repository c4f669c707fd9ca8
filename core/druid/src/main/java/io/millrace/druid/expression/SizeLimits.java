package io.millrace.druid.expression;

import static com.google.common.base.Preconditions.checkArgument;

import com.fasterxml.jackson.databind.JsonNode;
import org.antlr.v4.runtime.Lexer;
import org.antlr.v4.runtime.Token;

/**
 * How large an expression or filter may be. Druid's parser and evaluator recurse, and its analysis
 * takes more than linear time. Past a limit, the methods throw {@link IllegalArgumentException}.
 */
public final class SizeLimits {
  static final int MAX_DEPTH = 1_000;
  static final int MAX_TERMS = 10_000;
  static final int MAX_FILTER_DEPTH = 200;

  /** Why an expression is refused that is too deep. */
  public static final String TOO_DEEP =
      "nests over %,d operators, calls or brackets deep; split it, or use an in filter or case_searched"
          .formatted(MAX_DEPTH);

  private int terms;

  private SizeLimits() {}

  public static String checked(String expression) {
    new SizeLimits().addExpression(expression);
    return expression;
  }

  /** Each filter in the tree is a term, and so is each term of its expressions. */
  public static JsonNode checked(JsonNode filter) {
    new SizeLimits().addFilter(filter, 1);
    return filter;
  }

  private void addFilter(JsonNode json, int depth) {
    if (json.isObject()) {
      checkArgument(
          depth <= MAX_FILTER_DEPTH,
          "nests over %s filters deep; one and, or one or, takes any number of fields",
          MAX_FILTER_DEPTH);
      addTerm();
      if (json.has("expression")) {
        addExpression(json.get("expression").asText());
      }
    }
    for (JsonNode child : json) {
      addFilter(child, json.isObject() ? depth + 1 : depth);
    }
  }

  /** The tokens come first, since reading them is quick and needs no stack. */
  private void addExpression(String expression) {
    Lexer lexer = SyntaxTree.lexer(expression);
    int brackets = 0;
    for (Token token = lexer.nextToken(); token.getType() != Token.EOF; token = lexer.nextToken()) {
      switch (token.getText()) {
        case "(" -> checkArgument(++brackets <= MAX_DEPTH, TOO_DEEP);
        case ")" -> brackets--;
        case ",", "[", "]" -> {}
        default -> addTerm();
      }
    }
    try {
      checkArgument(new SyntaxTree(expression).depth() <= MAX_DEPTH, TOO_DEEP);
    } catch (StackOverflowError e) {
      throw new IllegalArgumentException(TOO_DEEP, e);
    }
  }

  private void addTerm() {
    if (++terms > MAX_TERMS) {
      throw new IllegalArgumentException(
          "has over %,d terms; split it, or use an in filter, whose values do not count"
              .formatted(MAX_TERMS));
    }
  }
}
