package io.millrace.sql;

import io.millrace.druid.time.Times;
import io.millrace.pipeline.Pipeline;
import io.millrace.pipeline.Source;
import io.millrace.source.BatchInput;
import io.millrace.source.BatchSource;
import io.millrace.source.ConnectorContext;
import io.millrace.spec.SourceType;
import io.millrace.spec.SpecNode;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The rows of SQL queries.
 *
 * @param splitColumn by which each query is read as {@code ranges} ranges, side by side
 * @param increment set if only the rows that are new since the last job are read
 */
public record SqlSource(
    Jdbc database,
    List<String> queries,
    boolean foldCase,
    @Nullable String splitColumn,
    int ranges,
    @Nullable Increment increment)
    implements BatchSource {
  private static final int DEFAULT_RANGES = 4;

  /** The last semicolon, and the comments after it. */
  private static final Pattern TERMINATOR =
      Pattern.compile(";(?:[;\\s]|--[^\\n']*+|/\\*[^*']*+\\*/)*+$");

  /** Each range runs the query anew, and with these it may have other rows each time. */
  private static final Pattern UNREPEATABLE =
      Pattern.compile(
          "(?i)\\b(limit\\s+\\d|offset\\s+\\d|fetch\\s+(first|next)|top\\s*[(\\d]|tablesample|(rand|random|row_number|uuid)\\s*\\()");

  @Override
  public Content content() {
    return Content.ROWS;
  }

  @Override
  public boolean isIncremental() {
    return increment != null;
  }

  @Override
  public BatchInput open(Pipeline pipeline, ConnectorContext context) {
    return new SqlInput(pipeline, this, context);
  }

  /** Reads its part of a spec. */
  public static final class Type implements SourceType {
    @Override
    public String type() {
      return "sql";
    }

    @Override
    public Source read(SpecNode source) {
      SpecNode listed = source.require("sqls");
      List<String> queries = listed.texts().stream().map(SqlSource::unterminated).toList();
      SpecNode incremental = source.get("incremental");
      if (queries.isEmpty() || (incremental.isPresent() && queries.size() > 1)) {
        throw listed.refusal(
            queries.isEmpty() ? "lists no query" : "an incremental source has one query");
      }
      SpecNode split = source.get("splitColumn");
      boolean repeatable = queries.stream().noneMatch(sql -> UNREPEATABLE.matcher(sql).find());
      if (split.isPresent() && !repeatable) {
        split.warn(
            "has no effect: a query that limits, samples or numbers its rows could give each range other ones");
      }
      return new SqlSource(
          Jdbc.read(source.require("database")),
          queries,
          source.get("foldCase").flag(false),
          repeatable ? split.parseIfPresent(Function.identity()) : null,
          (int) source.setting("splitCount").number(DEFAULT_RANGES, 1, 1_000),
          incremental.isPresent() ? readIncrement(incremental) : null);
    }
  }

  static String unterminated(String sql) {
    return TERMINATOR.matcher(sql).replaceFirst("");
  }

  private static Increment readIncrement(SpecNode spec) {
    SpecNode keys = spec.require("keyColumns");
    if (keys.texts().isEmpty()) {
      throw keys.refusal("list the columns that tell one row from another");
    }
    SpecNode lookBack = spec.get("lookBack");
    if (lookBack.isPresent()
        && !lookBack.text().matches("\\d+(\\.\\d+)?")
        && lookBack.parse(Times::period).isNegative()) {
      throw lookBack.refusal("cannot be negative");
    }
    return new Increment(
        spec.require("column").text(),
        keys.texts(),
        lookBack.parseIfPresent(Function.identity()),
        spec.get("startAfter").parseIfPresent(Function.identity()),
        spec.get("continues").parseIfPresent(Function.identity()));
  }
}
