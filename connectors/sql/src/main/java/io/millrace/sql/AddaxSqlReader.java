package io.millrace.sql;

import com.google.common.base.Strings;
import io.millrace.dialect.addax.AddaxReader;
import io.millrace.dialect.addax.AddaxValues;
import io.millrace.pipeline.Source;
import io.millrace.spec.SpecNode;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Addax's readers of tables and queries. */
public final class AddaxSqlReader implements AddaxReader {
  private static final Pattern TABLE_RANGE = Pattern.compile("(.*)\\[(\\d{1,4})-(\\d{1,4})](.*)");

  @Override
  public String type() {
    return "rdbmsreader";
  }

  @Override
  public List<String> aliases() {
    return List.of("mysqlreader", "postgresqlreader");
  }

  @Override
  public Parts read(SpecNode parameter, int channels) {
    return Parts.typed(queries(parameter, channels), parameter.optional("excludeColumn").texts());
  }

  private static Source queries(SpecNode parameter, int channels) {
    parameter.accept("fetchSize", "autoPk", "eachTableSplitSize");
    SpecNode connection = AddaxValues.only(parameter.require("connection"));
    Jdbc database = Jdbc.readAddax(parameter, connection);
    SpecNode own = connection.optional("querySql");
    if (own.isPresent() == connection.optional("table").isPresent()) {
      throw connection.refusal("needs either table or querySql");
    }
    if (own.isPresent()) {
      parameter.accept("column", "where", "splitPk");
      List<String> queries = AddaxValues.oneOrMore(own).stream().map(SpecNode::text).toList();
      if (queries.isEmpty() || queries.stream().anyMatch(query -> query.startsWith("@"))) {
        throw own.refusal(
            "must hold the queries themselves; `millrace run` and `submit` read an @file");
      }
      return new SqlSource(
          database, queries.stream().map(SqlSource::unterminated).toList(), false, null, 1, null);
    }
    List<String> columns = AddaxValues.names(parameter.require("column"));
    String where = parameter.optional("where").text("");
    String key = parameter.optional("splitPk").text("");
    return new SqlSource(
        database,
        AddaxValues.oneOrMore(connection.get("table")).stream()
            .flatMap(table -> tables(table.text()))
            .map(
                table ->
                    "SELECT %s FROM %s%s"
                        .formatted(
                            columns.isEmpty() ? "*" : String.join(", ", columns),
                            table,
                            where.isBlank() ? "" : " WHERE " + SqlSource.unterminated(where)))
            .toList(),
        false,
        // Ranges are cut from the query's result, so the key must be in it.
        channels > 1 && !key.isBlank() && (columns.isEmpty() || columns.contains(key)) ? key : null,
        channels,
        null);
  }

  /** {@code t[08-10]} is t08, t09 and t10. */
  private static Stream<String> tables(String name) {
    Matcher range = TABLE_RANGE.matcher(name);
    if (!range.matches()) {
      return Stream.of(name);
    }
    int from = Integer.parseInt(range.group(2));
    int to = Integer.parseInt(range.group(3));
    return IntStream.rangeClosed(Math.min(from, to), Math.max(from, to))
        .mapToObj(
            number ->
                range.group(1)
                    + Strings.padStart(String.valueOf(number), range.group(2).length(), '0')
                    + range.group(4));
  }
}
