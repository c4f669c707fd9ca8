package io.millrace.format.hbase;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Utf8;
import com.google.common.collect.LinkedListMultimap;
import com.google.common.collect.ListMultimap;
import io.millrace.event.BadEventException;
import io.millrace.event.Decoder;
import io.millrace.event.Event;
import io.millrace.event.Row;
import io.millrace.format.RecordValues;
import io.millrace.morphline.hbase.CellTypes;
import io.millrace.morphline.hbase.HBaseRow;
import java.util.HexFormat;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.kitesdk.morphline.base.Fields;

/**
 * Makes an event of an HBase row, or of each of its cells, as the Lily indexer does. What is gone
 * becomes a delete.
 */
record TableRowDecoder(
    HBaseFormat format, boolean attach, byte[] input, Event event, Listener listener)
    implements Decoder {
  @Override
  public void decode(int from, int to) {
    TableRow row;
    try {
      row = TableRow.read(input, from, to);
      requireText(row);
    } catch (BadEventException e) {
      listener.onReject(from, to, e);
      return;
    }
    List<HBaseRow.Cell> cells = row.cells();
    if (cells == null) {
      return;
    }
    if (format.perCell()) {
      decodeCells(row, cells, from, to);
    } else if (cells.isEmpty()) {
      listener.onRow(from, to, new Row.Delete(format.keyField(), text(row.key())));
    } else {
      offer(row, cells, text(row.key()), from, to);
    }
  }

  /**
   * Deleting a family deletes its documents, and then adds those of the cells that it has again.
   */
  private void decodeCells(TableRow row, List<HBaseRow.Cell> cells, int from, int to) {
    List<TableRow.Change> changes = requireNonNullElse(row.changed(), List.of());
    boolean wiped = changes.stream().anyMatch(change -> change.qualifier() == null);
    if (wiped && format.rowField() == null) {
      listener.onReject(
          from,
          to,
          new BadEventException(
              BadEventException.Kind.VALUE,
              "the documents of a deleted row or family cannot be found without a row-field"));
    } else if (wiped) {
      Map<String, String> where =
          new TreeMap<>(Map.of(requireNonNull(format.rowField()), text(row.key())));
      Optional.ofNullable(format.tableField()).ifPresent(field -> where.put(field, row.table()));
      listener.onRow(from, to, new Row.DeleteAll(where));
    }
    Set<String> changed = new LinkedHashSet<>();
    changes.stream()
        .filter(change -> change.qualifier() != null)
        .forEach(
            change ->
                changed.add(cellKey(row, change.family(), requireNonNull(change.qualifier()))));
    for (HBaseRow.Cell cell : cells) {
      String key = cellKey(row, cell.family(), cell.qualifier());
      if (changed.remove(key) || wiped || row.changed() == null) {
        offer(row, List.of(cell), key, from, to);
      }
    }
    changed.forEach(gone -> listener.onRow(from, to, new Row.Delete(format.keyField(), gone)));
  }

  private void offer(TableRow row, List<HBaseRow.Cell> cells, String key, int from, int to) {
    HBaseRow content = new HBaseRow(row.key(), cells);
    try {
      event.clear();
      event.put(format.keyField(), key);
      event.put(format.rowField(), text(row.key()));
      event.put(format.familyField(), format.perCell() ? text(cells.get(0).family()) : null);
      event.put(format.tableField(), row.table());
      event.put(attach ? Fields.ATTACHMENT_BODY : null, content);
      format.fields().forEach(field -> map(field, content));
    } catch (BadEventException e) {
      listener.onReject(from, to, e);
      return;
    }
    listener.offer(from, to);
  }

  private void map(HBaseFormat.CellField field, HBaseRow row) {
    ListMultimap<String, Object> values = LinkedListMultimap.create();
    for (HBaseRow.Cell cell : field.column().select(row)) {
      String name =
          field.name().endsWith("*")
              ? StringUtils.chop(field.name())
                  + new String(cell.qualifier(), UTF_8)
                      .substring(field.column().qualifier().length())
              : field.name();
      try {
        values.putAll(
            name,
            CellTypes.named(field.type())
                .orElseThrow()
                .map(field.ofQualifier() ? cell.qualifier() : cell.value()));
      } catch (IllegalArgumentException e) {
        throw new BadEventException(
            BadEventException.Kind.VALUE, name, "cannot read \"" + name + "\": " + e.getMessage());
      }
    }
    values.asMap().forEach((name, all) -> event.put(name, RecordValues.toField(List.copyOf(all))));
  }

  /** Keys that are not UTF-8 would become the same text, and replace one another's documents. */
  private void requireText(TableRow row) {
    boolean keyIsUsed =
        event.reads(format.keyField())
            || (format.rowField() != null && event.reads(format.rowField()));
    if (format.hexKeys() || !keyIsUsed || row.cells() == null) {
      return;
    }
    if (!Utf8.isWellFormed(row.key())
        || (format.perCell()
            && !row.cells().stream().allMatch(cell -> Utf8.isWellFormed(cell.qualifier())))) {
      throw new BadEventException(
          BadEventException.Kind.VALUE,
          format.keyField(),
          "its key is not UTF-8; use the keyFormat hex, or Lily's HexUniqueKeyFormatter");
    }
  }

  private String cellKey(TableRow row, byte[] family, byte[] qualifier) {
    return Stream.of(row.key(), family, qualifier)
        .map(part -> text(part).replace("-", "\\-"))
        .collect(Collectors.joining("-"));
  }

  private String text(byte[] bytes) {
    return format.hexKeys() ? HexFormat.of().formatHex(bytes) : new String(bytes, UTF_8);
  }
}
