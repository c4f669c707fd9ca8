package io.millrace.dialect.addax;

import io.millrace.format.positional.RowEdit;
import io.millrace.pipeline.Cast;
import io.millrace.pipeline.Limits;
import io.millrace.spec.SpecNode;
import java.math.BigDecimal;
import java.util.List;
import java.util.regex.Pattern;

/** Reads the {@code transformer} list of an Addax job. */
final class AddaxTransformers {
  private static final int MAX_POWER = 1_000;

  private AddaxTransformers() {}

  static List<RowEdit> read(SpecNode list) {
    return list.elements().stream().map(AddaxTransformers::edit).toList();
  }

  private static RowEdit edit(SpecNode transformer) {
    SpecNode name = transformer.require("name");
    SpecNode parameter = transformer.require("parameter");
    int count =
        switch (name.text()) {
          case "dx_substr", "dx_filter", "dx_map" -> 2;
          case "dx_pad", "dx_replace" -> 3;
          default ->
              throw name.unsupported(
                  "transformer", "dx_substr, dx_pad, dx_replace, dx_filter or dx_map");
        };
    int column = size(parameter.require("columnIndex"));
    List<SpecNode> paras = parameter.require("paras").elements();
    if (paras.size() != count) {
      throw parameter.get("paras").refusal(name.text() + " takes " + count + " values");
    }
    return switch (name.text()) {
      case "dx_pad" -> pad(column, paras);
      case "dx_filter" -> filter(column, paras.get(0), paras.get(1));
      case "dx_map" -> arithmetic(column, paras.get(0), paras.get(1));
      default ->
          new RowEdit.Splice(
              column,
              size(paras.get(0)),
              size(paras.get(1)),
              count == 3 ? paras.get(2).text() : null);
    };
  }

  private static RowEdit pad(int column, List<SpecNode> paras) {
    if (paras.get(2).text().isEmpty()) {
      throw paras.get(2).refusal("the filler is empty");
    }
    return new RowEdit.Pad(
        column, paras.get(0).oneOf("l", "r").equals("l"), size(paras.get(1)), paras.get(2).text());
  }

  private static RowEdit filter(int column, SpecNode written, SpecNode operand) {
    String operator = written.oneOf("=", "==", "!=", "<", "<=", ">", ">=", "like", "not like");
    return operator.endsWith("like")
        ? new RowEdit.DropLike(column, operand.parse(Pattern::compile), !operator.equals("like"))
        : new RowEdit.DropIf(column, operator, operand.text());
  }

  private static RowEdit arithmetic(int column, SpecNode written, SpecNode operand) {
    char operator = written.oneOf("+", "-", "*", "/", "%", "^").charAt(0);
    return new RowEdit.Arithmetic(
        column,
        operator,
        operator == '^'
            ? BigDecimal.valueOf(operand.number(1, -MAX_POWER, MAX_POWER))
            : operand.parse(Cast::decimal));
  }

  private static int size(SpecNode number) {
    return (int) number.number(0, 0, Limits.MAX_EVENT_BYTES);
  }
}
