package io.millrace.sketch;

import io.millrace.columns.Aggregate;
import io.millrace.columns.Aggregated;
import io.millrace.columns.Column;
import io.millrace.columns.Items;
import io.millrace.columns.StateColumn;
import io.millrace.columns.StoredColumn;
import io.millrace.columns.TextColumn;
import org.jspecify.annotations.Nullable;

/** The settings of a sketch. A row keeps its values until a sketch of them is smaller. */
public interface SketchSettings extends Aggregate {
  /** The name under which Druid knows a column of these. */
  String columnType();

  Sketch newSketch();

  @Override
  default StateColumn compact(String name, StateColumn column) {
    StateColumn.Builder compacted = new StateColumn.Builder();
    Items items = new Items(column);
    for (int row = 0; row < column.rows(); row++) {
      compacted.startRow(row);
      byte[] sketch =
          column.length(row) < StateColumn.COMPACT_FROM_BYTES ? null : sketchOf(items.of(row));
      if (sketch != null && sketch.length < column.length(row)) {
        compacted.add(Items.Kind.PARTIAL, sketch);
      } else {
        compacted.addRow(column, row);
      }
    }
    return compacted.build(column.rows());
  }

  @Override
  default StoredColumn store(String name, StateColumn column) {
    Items items = new Items(column);
    return new StoredColumn.Sketches(columnType(), row -> sketchOf(items.of(row)));
  }

  @Override
  default Column finish(String name, StateColumn column) {
    TextColumn.Builder sketches = new TextColumn.Builder(column.rows());
    Items items = new Items(column);
    for (int row = 0; row < column.rows(); row++) {
      byte[] sketch = sketchOf(items.of(row));
      if (sketch.length > 0) {
        sketches.set(row, sketch, 0, sketch.length);
      }
    }
    return sketches.build(column.rows());
  }

  @Override
  default void addStored(StateColumn.Builder states, @Nullable Object value) {
    if (value instanceof Aggregated.Sketch sketch) {
      if (sketch.bytes().length > 0) {
        states.add(Items.Kind.PARTIAL, sketch.bytes());
      }
    } else if (value != null) {
      throw Aggregate.misfit(this, value);
    }
  }

  /**
   * A sketch from an event, serialized anew. Throws {@link IllegalArgumentException} if it is none.
   */
  default byte[] checked(byte[] serialized) {
    try {
      return read(serialized).toBytes();
    } catch (RuntimeException | AssertionError e) {
      throw new IllegalArgumentException("not a " + columnType(), e);
    }
  }

  default Sketch read(byte[] serialized) {
    Sketch sketch = newSketch();
    if (serialized.length > 0) {
      sketch.merge(serialized);
    }
    return sketch;
  }

  private byte[] sketchOf(Items items) {
    Sketch sketch = newSketch();
    while (items.next()) {
      if (items.kind() != Items.Kind.PARTIAL) {
        sketch.add(items);
      } else if (items.length() > 0) {
        sketch.merge(items.copy());
      }
    }
    return sketch.toBytes();
  }
}
