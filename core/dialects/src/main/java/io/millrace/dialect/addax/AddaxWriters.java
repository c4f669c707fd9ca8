package io.millrace.dialect.addax;

import com.fasterxml.jackson.databind.node.MissingNode;
import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.collect.Lists;
import io.millrace.dialect.druid.KuduSpecs;
import io.millrace.dialect.druid.PipelineSpecs;
import io.millrace.pipeline.Jdbc;
import io.millrace.pipeline.Sink;
import io.millrace.spec.ExternalResources;
import io.millrace.spec.RequiredAccess;
import io.millrace.spec.SpecNode;
import java.nio.charset.Charset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.io.FilenameUtils;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Maps Addax's writers onto sinks, or onto a datasource. */
record AddaxWriters() {
  private static final Pattern UPSERT = Pattern.compile("(?i)(replace|update)\\s*(?:\\((.*)\\))?");

  /**
   * What a writer comes to.
   *
   * @param columns the names of a row's values; none leaves them to the sink
   * @param spec holds any {@code dataSchema} and {@code tuningConfig}
   */
  record Writer(String datasource, @Nullable Sink sink, List<String> columns, SpecNode spec) {}

  Writer read(SpecNode writer) {
    SpecNode name = writer.require("name");
    SpecNode parameter = writer.optional("parameter");
    List<String> columns = AddaxJob.names(parameter.get("column"));
    return switch (name.text()) {
      case "streamwriter" -> toSink(name, stream(parameter), List.of());
      case "txtfilewriter" -> toSink(name, files(parameter), List.of());
      case "postgresqlwriter", "mysqlwriter", "rdbmswriter" ->
          toSink(
              name,
              sql(parameter),
              Lists.transform(columns, each -> StringUtils.strip(each, "\"`")));
      case "kuduwriter" -> toSink(name, KuduSpecs.sink(parameter), columns);
      case "millracewriter" ->
          new Writer(
              PipelineSpecs.datasource(parameter.require("dataSchema")), null, columns, parameter);
      default ->
          throw name.unsupported(
              "writer",
              "streamwriter, txtfilewriter, postgresqlwriter, mysqlwriter, rdbmswriter, kuduwriter or millracewriter");
    };
  }

  private static Writer toSink(SpecNode name, Sink sink, List<String> columns) {
    return new Writer(
        name.text(),
        sink,
        List.copyOf(columns),
        new SpecNode(MissingNode.getInstance(), "$", name.remarks()));
  }

  private Sink stream(SpecNode parameter) {
    Sink.TextStyle style =
        new Sink.TextStyle(
            parameter.optional("fieldDelimiter").text("\t"),
            false,
            parameter.optional("nullFormat").text("NULL"),
            null);
    Charset charset = AddaxReaders.charset(parameter);
    if (parameter.optional("path").isPresent()) {
      return files(
          parameter, "", Sink.Earlier.DELETE, style, new Sink.FileStyle(List.of(), charset, false));
    }
    boolean print = parameter.get("print").flag(true);
    if (print) {
      parameter.needs(RequiredAccess.Kind.OUTPUT, "/dev/stdout");
    }
    return new Sink.Printed(print, style);
  }

  private Sink files(SpecNode parameter) {
    return files(
        parameter,
        parameter.get("fileFormat").oneOf("text", "csv").equals("csv") ? ".csv" : ".txt",
        switch (parameter
            .require("writeMode")
            .oneOf("append", "truncate", "overwrite", "nonConflict")) {
          case "append" -> Sink.Earlier.KEEP;
          case "nonConflict" -> Sink.Earlier.REFUSE;
          default -> Sink.Earlier.DELETE;
        },
        new Sink.TextStyle(
            AddaxReaders.separator(parameter, ","),
            true,
            parameter.optional("nullFormat").text(""),
            parameter
                .optional("dateFormat")
                .parseIfPresent(pattern -> DateTimeFormatter.ofPattern(pattern, Locale.US))),
        new Sink.FileStyle(
            parameter.optional("header").texts(),
            AddaxReaders.charset(parameter),
            !parameter.optional("compress").oneOf("none", "", "gzip", "gz").matches("none|")));
  }

  private Sink files(
      SpecNode parameter,
      String usualEnding,
      Sink.Earlier earlier,
      Sink.TextStyle style,
      Sink.FileStyle file) {
    SpecNode name = parameter.require("fileName");
    if (name.text().isBlank() || CharMatcher.anyOf("/\\\0").matchesAnyOf(name.text())) {
      throw name.refusal("must be a name with no folder");
    }
    String ending = FilenameUtils.getExtension(name.text());
    return new Sink.TextFiles(
        ExternalResources.folderToWrite(parameter.require("path")),
        FilenameUtils.removeExtension(name.text()),
        ending.isEmpty() ? usualEnding : "." + ending,
        earlier,
        style,
        file);
  }

  private static Sink sql(SpecNode parameter) {
    parameter.accept("batchSize", "batchByteSize");
    parameter.require("column");

    SpecNode connection = AddaxJob.only(parameter.require("connection"));
    List<SpecNode> tables = AddaxJob.oneOrMore(connection.require("table"));
    if (tables.size() != 1) {
      throw connection.get("table").refusal("must name one table");
    }
    String table = tables.get(0).text();
    Jdbc database = AddaxReaders.database(parameter, connection);
    SpecNode mode = parameter.optional("writeMode");
    Matcher upsert = UPSERT.matcher(mode.text("insert").strip());
    boolean replaces = upsert.matches();
    List<String> keys =
        replaces && upsert.group(2) != null
            ? Splitter.on(',').trimResults().splitToList(upsert.group(2))
            : List.of();
    boolean findsKeys = database.url().reveal().matches("jdbc:(mysql|mariadb):.*");
    if (replaces ? keys.isEmpty() && !findsKeys : !mode.text("insert").equalsIgnoreCase("insert")) {
      throw mode.unsupported("mode", "insert or update (KEY, ...), or on MySQL replace or update");
    }
    return new Sink.Sql(
        database,
        table,
        keys,
        replaces,
        statements(parameter.optional("preSql"), table),
        statements(parameter.optional("postSql"), table));
  }

  private static List<String> statements(SpecNode list, String table) {
    return AddaxJob.oneOrMore(list).stream()
        .map(statement -> statement.text().replace("@table", table))
        .filter(statement -> !statement.isBlank())
        .toList();
  }
}
