package io.millrace.sql;

import com.google.common.base.Splitter;
import io.millrace.dialect.addax.AddaxValues;
import io.millrace.dialect.addax.AddaxWriter;
import io.millrace.pipeline.RowSink;
import io.millrace.pipeline.Sink;
import io.millrace.pipeline.Source;
import io.millrace.plugin.Plugins;
import io.millrace.spec.SinkType;
import io.millrace.spec.SpecNode;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;

/**
 * A table.
 *
 * @param replaces whether a row replaces the one that has its key
 * @param before statements that run before a job's first row
 * @param after statements that run once a job has succeeded
 */
public record SqlSink(
    Jdbc database,
    String table,
    List<String> keyColumns,
    boolean replaces,
    List<String> before,
    List<String> after)
    implements Sink {
  @Override
  public RowSink open(Plugins plugins) {
    return new SqlRows(this, plugins.loaders());
  }

  @Override
  public boolean overwrites(Source source) {
    return replaces;
  }

  @Override
  public boolean preparesJob() {
    return !before.isEmpty();
  }

  @Override
  public boolean closesJob() {
    return !after.isEmpty();
  }

  /** Reads its part of a spec. */
  public static final class Type implements SinkType {
    @Override
    public String type() {
      return "sql";
    }

    @Override
    public Sink read(SpecNode sink) {
      List<String> keys = sink.get("keyColumns").texts();
      return new SqlSink(
          Jdbc.read(sink.require("database")),
          sink.require("table").text(),
          keys,
          !keys.isEmpty(),
          List.of(),
          List.of());
    }
  }

  /** Reads Addax's writers. */
  public static final class Addax implements AddaxWriter {
    private static final Pattern UPSERT =
        Pattern.compile("(?i)(replace|update)\\s*(?:\\((.*)\\))?");

    @Override
    public String type() {
      return "rdbmswriter";
    }

    @Override
    public List<String> aliases() {
      return List.of("mysqlwriter", "postgresqlwriter");
    }

    @Override
    public Sink read(SpecNode parameter) {
      parameter.accept("batchSize", "batchByteSize");
      parameter.require("column");

      SpecNode connection = AddaxValues.only(parameter.require("connection"));
      List<SpecNode> tables = AddaxValues.oneOrMore(connection.require("table"));
      if (tables.size() != 1) {
        throw connection.get("table").refusal("must name one table");
      }
      String table = tables.get(0).text();
      Jdbc database = Jdbc.readAddax(parameter, connection);
      SpecNode mode = parameter.optional("writeMode");
      Matcher upsert = UPSERT.matcher(mode.text("insert").strip());
      boolean replaces = upsert.matches();
      List<String> keys =
          replaces && upsert.group(2) != null
              ? Splitter.on(',').trimResults().splitToList(upsert.group(2))
              : List.of();
      boolean findsKeys = database.url().reveal().matches("jdbc:(mysql|mariadb):.*");
      if (replaces
          ? keys.isEmpty() && !findsKeys
          : !mode.text("insert").equalsIgnoreCase("insert")) {
        throw mode.unsupported(
            "mode", "insert or update (KEY, ...), or on MySQL replace or update");
      }
      return new SqlSink(
          database,
          table,
          keys,
          replaces,
          statements(parameter.optional("preSql"), table),
          statements(parameter.optional("postSql"), table));
    }

    @Override
    public List<String> columns(List<String> listed) {
      return listed.stream().map(each -> StringUtils.strip(each, "\"`")).toList();
    }

    private static List<String> statements(SpecNode list, String table) {
      return AddaxValues.oneOrMore(list).stream()
          .map(statement -> statement.text().replace("@table", table))
          .filter(statement -> !statement.isBlank())
          .toList();
    }
  }
}
