package io.millrace.hbase;

import io.millrace.format.hbase.TableRow;
import io.millrace.morphline.hbase.HBaseColumn;
import io.millrace.pipeline.Pipeline;
import io.millrace.pipeline.Source;
import io.millrace.source.BatchInput;
import io.millrace.source.BatchSource;
import io.millrace.source.ConnectorContext;
import io.millrace.source.RowLookup;
import io.millrace.spec.SourceType;
import io.millrace.spec.SpecNode;
import java.io.IOException;
import java.util.List;
import java.util.regex.Pattern;

/**
 * The rows that have any of the columns or, with none listed, any at all.
 *
 * @param name as the spec has it
 * @param tables matches the whole name of each table
 */
public record HBaseSource(
    HBaseCluster cluster, String name, String tables, List<HBaseColumn> columns)
    implements BatchSource, RowLookup {
  @Override
  public Content content() {
    return Content.CELLS;
  }

  @Override
  public BatchInput open(Pipeline pipeline, ConnectorContext context) {
    return new HBaseInput(this);
  }

  @Override
  public List<TableRow> read(List<TableRow> changed) throws IOException {
    return new HBaseInput(this).read(changed);
  }

  boolean reads(String table) {
    return table.matches(tables);
  }

  /** Reads its part of a spec. */
  public static final class Type implements SourceType {
    @Override
    public String type() {
      return "hbase";
    }

    @Override
    public Source read(SpecNode source) {
      SpecNode table = source.require("table");
      String name = table.text();
      String tables =
          name.startsWith("regex:")
              ? name.substring("regex:".length())
              : Pattern.quote(name.replaceFirst("^(literal:)?(default:)?", ""));
      return new HBaseSource(
          HBaseCluster.read(source),
          name,
          table.convert(() -> Pattern.compile(tables)).pattern(),
          source.get("columns").elements().stream()
              .map(column -> column.parse(HBaseColumn::parse))
              .toList());
    }
  }
}
