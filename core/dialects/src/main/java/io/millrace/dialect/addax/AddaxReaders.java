package io.millrace.dialect.addax;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Strings;
import io.millrace.dialect.druid.KuduSpecs;
import io.millrace.dialect.druid.SourceSpecs;
import io.millrace.dialect.druid.SqlSpecs;
import io.millrace.format.RowsFormat;
import io.millrace.format.csv.DelimitedFormat;
import io.millrace.format.positional.PositionalFormat;
import io.millrace.pipeline.Cast;
import io.millrace.pipeline.Format;
import io.millrace.pipeline.Jdbc;
import io.millrace.pipeline.Source;
import io.millrace.spec.ExternalResources;
import io.millrace.spec.SpecNode;
import java.nio.charset.Charset;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Maps Addax's readers onto sources. */
record AddaxReaders(int channels) {
  private static final Pattern TABLE_RANGE = Pattern.compile("(.*)\\[(\\d{1,4})-(\\d{1,4})](.*)");

  record Reader(Source source, PositionalFormat format) {}

  Reader read(SpecNode reader) {
    SpecNode name = reader.require("name");
    SpecNode parameter = reader.require("parameter");
    return switch (name.text()) {
      case "streamreader" -> new Reader(generated(parameter), typed(List.of()));
      case "txtfilereader" -> text(parameter);
      case "postgresqlreader", "mysqlreader", "rdbmsreader" ->
          new Reader(sql(parameter), typed(parameter.optional("excludeColumn").texts()));
      case "kudureader" -> new Reader(KuduSpecs.scan(parameter, channels), typed(List.of()));
      default ->
          throw name.unsupported(
              "reader",
              "streamreader, txtfilereader, postgresqlreader, mysqlreader, rdbmsreader or kudureader");
    };
  }

  static Cast cast(SpecNode column, String formatKey) {
    SpecNode type = column.get("type");
    return column.convert(
        () ->
            Cast.of(
                type.text("").equalsIgnoreCase("bool")
                    ? Cast.Type.BOOLEAN
                    : type.choice(Cast.Type.STRING),
                column.get(formatKey).parseIfPresent(Function.identity())));
  }

  static Jdbc database(SpecNode parameter, SpecNode connection) {
    SpecNode password = parameter.get("password");
    if (password.json().asText().startsWith("${enc:")) {
      throw password.refusal("an encrypted password is not supported; use an environment provider");
    }
    parameter.require("username");
    return SqlSpecs.database(
            AddaxJob.only(connection.require("jdbcUrl")),
            ExternalResources.login(parameter, "username", "password"),
            connection.get("driver"))
        .withSession(parameter.optional("session").texts());
  }

  static Charset charset(SpecNode parameter) {
    return requireNonNullElse(
        parameter.optional("encoding").parseIfPresent(Charset::forName), UTF_8);
  }

  static String separator(SpecNode parameter, String usual) {
    SpecNode written = parameter.optional("fieldDelimiter");
    return separator(written.text(usual), written);
  }

  static String separator(String text, SpecNode written) {
    String separator = text.replace("\\t", "\t");
    if (separator.length() != 1 || "\r\n\"".contains(separator)) {
      throw written.refusal("must be one character, and no quote or line break");
    }
    return separator;
  }

  private static PositionalFormat typed(List<String> excluded) {
    return new PositionalFormat(
        new RowsFormat(),
        UTF_8,
        null,
        PositionalFormat.Blanks.USUAL,
        List.of(),
        excluded,
        List.of(),
        List.of());
  }

  private Source generated(SpecNode parameter) {
    return new Source.Generated(
        parameter.require("column").elements().stream().map(AddaxGenerators::read).toList(),
        parameter.require("sliceRecordCount").number(1, 1, Long.MAX_VALUE / channels),
        channels);
  }

  private Reader text(SpecNode parameter) {
    parameter.accept("compress");
    SpecNode columns = parameter.require("column");
    List<PositionalFormat.Pick> picks =
        columns.json().path(0).asText().equals("*")
            ? List.of()
            : columns.elements().stream().map(AddaxReaders::pick).toList();
    boolean named = picks.stream().anyMatch(pick -> pick.name() != null);
    boolean hasHeader = parameter.optional("skipHeader").flag(false) || named;
    CsvReaderConfig csv = CsvReaderConfig.read(parameter);
    Format lines =
        new DelimitedFormat(
            csv.separator(),
            csv.quoted(),
            List.of(),
            named,
            hasHeader && !named ? 1 : 0,
            "\u0001",
            false);
    return new Reader(
        new SourceSpecs().hadoopPaths(parameter.require("path")),
        new PositionalFormat(
            lines,
            charset(parameter),
            parameter.optional("nullFormat").parseIfPresent(Function.identity()),
            csv.blanks(),
            picks,
            List.of(),
            List.of(),
            List.of()));
  }

  private static PositionalFormat.Pick pick(SpecNode column) {
    Cast cast = cast(column, "format");
    if (Stream.of("index", "name", "value").filter(key -> column.get(key).isPresent()).count()
        != 1) {
      throw column.refusal("needs one of index, name and value");
    }
    return new PositionalFormat.Pick(
        (int) column.get("index").number(0, 0, Integer.MAX_VALUE),
        column.get("name").parseIfPresent(Function.identity()),
        column.get("value").parseIfPresent(cast::read),
        cast);
  }

  private Source sql(SpecNode parameter) {
    parameter.accept("fetchSize", "autoPk", "eachTableSplitSize");
    SpecNode connection = AddaxJob.only(parameter.require("connection"));
    Jdbc database = database(parameter, connection);
    SpecNode own = connection.optional("querySql");
    if (own.isPresent() == connection.optional("table").isPresent()) {
      throw connection.refusal("needs either table or querySql");
    }
    if (own.isPresent()) {
      parameter.accept("column", "where", "splitPk");
      List<String> queries = AddaxJob.oneOrMore(own).stream().map(SpecNode::text).toList();
      if (queries.isEmpty() || queries.stream().anyMatch(query -> query.startsWith("@"))) {
        throw own.refusal(
            "must hold the queries themselves; `millrace run` and `submit` read an @file");
      }
      return new Source.Sql(
          database, queries.stream().map(SqlSpecs::unterminated).toList(), false, null, 1, null);
    }
    List<String> columns = AddaxJob.names(parameter.require("column"));
    String where = parameter.optional("where").text("");
    String key = parameter.optional("splitPk").text("");
    return new Source.Sql(
        database,
        AddaxJob.oneOrMore(connection.get("table")).stream()
            .flatMap(table -> tables(table.text()))
            .map(
                table ->
                    "SELECT %s FROM %s%s"
                        .formatted(
                            columns.isEmpty() ? "*" : String.join(", ", columns),
                            table,
                            where.isBlank() ? "" : " WHERE " + SqlSpecs.unterminated(where)))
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
