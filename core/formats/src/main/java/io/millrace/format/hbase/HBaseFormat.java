package io.millrace.format.hbase;

import io.millrace.chunk.Decoders;
import io.millrace.event.Event;
import io.millrace.format.Lines;
import io.millrace.format.TextFormat;
import io.millrace.morphline.hbase.CellTypes;
import io.millrace.morphline.hbase.HBaseColumn;
import io.millrace.pipeline.Format;
import io.millrace.pipeline.Pipeline;
import io.millrace.spec.SpecNode;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The rows of an HBase table.
 *
 * @param keyField gets the key of the row or, {@code perCell}, of the cell
 */
public record HBaseFormat(
    String keyField,
    boolean hexKeys,
    boolean perCell,
    @Nullable String rowField,
    @Nullable String familyField,
    @Nullable String tableField,
    List<CellField> fields)
    implements TextFormat {

  /**
   * A field that takes the cells of a column. One whose name ends in {@code *} gets the rest of
   * each qualifier added.
   */
  public record CellField(String name, HBaseColumn column, boolean ofQualifier, String type) {}

  /** Reads the {@code inputFormat} of an HBase source, which may have none. */
  public static Format read(SpecNode spec) {
    spec.get("type").oneOf("hbase");
    List<CellField> fields = new ArrayList<>();
    for (SpecNode field : spec.get("fields").elements()) {
      SpecNode type = field.get("type");
      if (CellTypes.named(type.text("string")).isEmpty()) {
        throw type.unsupported(
            "type", "string, int, long, short, float, double, boolean, bigdecimal or byte[]");
      }
      fields.add(
          new CellField(
              field.require("name").text(),
              field.require("column").parse(HBaseColumn::parse),
              field.get("source").oneOf("value", "qualifier").equals("qualifier"),
              type.text("string")));
    }
    return new HBaseFormat(
        spec.get("keyField").text("id"),
        spec.get("keyFormat").oneOf("string", "hex").equals("hex"),
        spec.get("eventPer").oneOf("row", "cell").equals("cell"),
        spec.get("rowField").parseIfPresent(Function.identity()),
        spec.get("familyField").parseIfPresent(Function.identity()),
        spec.get("tableField").parseIfPresent(Function.identity()),
        fields);
  }

  @Override
  public Decoders decoders(Pipeline pipeline, Event event) {
    boolean attach = pipeline.transforms().morphline() != null;
    return (input, header, framing, listener) ->
        new TableRowDecoder(this, attach, input, event, listener);
  }

  @Override
  public boolean hasMediaType(String type) {
    return true;
  }

  @Override
  public boolean readsAnyFraming() {
    return true;
  }

  @Override
  public OptionalLong countEvents(byte[] body) {
    return OptionalLong.of(Lines.count(body, 0, body.length));
  }

  /** A row that was read again later would overwrite what has become of it since. */
  @Override
  public boolean isReplayable() {
    return false;
  }
}
