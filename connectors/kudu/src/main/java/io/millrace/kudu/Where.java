package io.millrace.kudu;

import static java.util.Objects.requireNonNull;

import io.millrace.chunk.BadInputException;
import io.millrace.event.BadEventException;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import net.sf.jsqlparser.JSQLParserException;
import net.sf.jsqlparser.expression.BinaryExpression;
import net.sf.jsqlparser.expression.BooleanValue;
import net.sf.jsqlparser.expression.DoubleValue;
import net.sf.jsqlparser.expression.Expression;
import net.sf.jsqlparser.expression.LongValue;
import net.sf.jsqlparser.expression.SignedExpression;
import net.sf.jsqlparser.expression.StringValue;
import net.sf.jsqlparser.expression.operators.conditional.AndExpression;
import net.sf.jsqlparser.expression.operators.conditional.OrExpression;
import net.sf.jsqlparser.expression.operators.relational.Between;
import net.sf.jsqlparser.expression.operators.relational.ComparisonOperator;
import net.sf.jsqlparser.expression.operators.relational.ExpressionList;
import net.sf.jsqlparser.expression.operators.relational.InExpression;
import net.sf.jsqlparser.expression.operators.relational.IsNullExpression;
import net.sf.jsqlparser.parser.CCJSqlParserUtil;
import net.sf.jsqlparser.schema.Column;
import org.apache.kudu.ColumnSchema;
import org.apache.kudu.Schema;
import org.apache.kudu.client.KuduPredicate.ComparisonOp;

/** Reads a {@code where} against a table's columns. Refusals are {@link BadInputException}s. */
record Where(Schema schema) {
  /** Addax's own form, whose value has no quotes even if it is text or a time. */
  private static final Pattern UNQUOTED =
      Pattern.compile(
          "(?i)\\s*(\\w+)\\s*(<=|>=|!=|<>|=|<|>)\\s*(?!.*\\b(?:and|or|null)\\b)([^'\"()<>=]*[^'\"()<>=\\s])\\s*");

  Condition read(String text) {
    Matcher plain = UNQUOTED.matcher(text);
    if (plain.matches()) {
      return compare(Cluster.column(schema, plain.group(1)), plain.group(2), plain.group(3));
    }
    try {
      return condition(parse(text));
    } catch (StackOverflowError e) {
      throw unreadable(text);
    }
  }

  /** The parser's lexer, and its readers of literals, throw unchecked exceptions. */
  private static Expression parse(String text) {
    try {
      return requireNonNull(
          CCJSqlParserUtil.parseCondExpression(
              text, false, parser -> parser.withAllowComplexParsing(false)));
    } catch (JSQLParserException | RuntimeException e) {
      throw unreadable(text);
    }
  }

  private static BadInputException unreadable(String text) {
    return new BadInputException("where: cannot read \"" + BadEventException.excerpt(text) + "\"");
  }

  private Condition condition(Expression node) {
    if (node instanceof AndExpression || node instanceof OrExpression) {
      BinaryExpression pair = (BinaryExpression) node;
      List<Condition> parts =
          List.of(condition(pair.getLeftExpression()), condition(pair.getRightExpression()));
      return node instanceof AndExpression ? new Condition.All(parts) : new Condition.Any(parts);
    }
    if (node instanceof ExpressionList<?> brackets && brackets.size() == 1) {
      return condition(brackets.get(0));
    }
    if (node instanceof ComparisonOperator test) {
      return compare(
          column(test.getLeftExpression()),
          test.getStringExpression(),
          literal(test.getRightExpression()));
    }
    if (node instanceof IsNullExpression test) {
      return new Condition.IsNull(
          column(test.getLeftExpression()), !test.isNot() && !test.isUseNotNull());
    }
    if (node instanceof Between range) {
      return between(range);
    }
    if (node instanceof InExpression test
        && test.getRightExpression() instanceof ExpressionList<?> list) {
      ColumnSchema column = column(test.getLeftExpression());
      List<Condition> parts =
          list.stream()
              .map(each -> compare(column, test.isNot() ? "!=" : "=", literal(each)))
              .toList();
      return test.isNot() ? new Condition.All(parts) : new Condition.Any(parts);
    }
    throw unsupported(node);
  }

  private Condition between(Between range) {
    ColumnSchema column = column(range.getLeftExpression());
    List<Condition> ends =
        List.of(
            compare(column, range.isNot() ? "<" : ">=", literal(range.getBetweenExpressionStart())),
            compare(column, range.isNot() ? ">" : "<=", literal(range.getBetweenExpressionEnd())));
    return range.isNot() ? new Condition.Any(ends) : new Condition.All(ends);
  }

  private static Condition compare(ColumnSchema column, String operator, String literal) {
    if (operator.equals("!=") || operator.equals("<>")) {
      return new Condition.Any(
          List.of(compare(column, "<", literal), compare(column, ">", literal)));
    }
    ComparisonOp op =
        switch (operator) {
          case "=" -> ComparisonOp.EQUAL;
          case "<" -> ComparisonOp.LESS;
          case "<=" -> ComparisonOp.LESS_EQUAL;
          case ">" -> ComparisonOp.GREATER;
          case ">=" -> ComparisonOp.GREATER_EQUAL;
          default -> throw unsupported(operator);
        };
    return Condition.Compare.of(column, op, literal);
  }

  private ColumnSchema column(Expression node) {
    if (node instanceof Column name) {
      return Cluster.column(schema, name.getUnquotedColumnName());
    }
    throw unsupported(node);
  }

  private static String literal(Expression node) {
    if (node instanceof StringValue text) {
      return text.getNotExcapedValue();
    }
    if (node instanceof Column quoted && quoted.getColumnName().startsWith("\"")) {
      return quoted.getUnquotedColumnName();
    }
    if (node instanceof LongValue
        || node instanceof DoubleValue
        || node instanceof SignedExpression
        || node instanceof BooleanValue) {
      return node.toString();
    }
    throw unsupported(node);
  }

  private static BadInputException unsupported(Object part) {
    return new BadInputException(
        "where: \""
            + BadEventException.excerpt(part)
            + "\" is not supported; compare a column with a value, or use IN, BETWEEN, IS NULL, AND and OR");
  }
}
