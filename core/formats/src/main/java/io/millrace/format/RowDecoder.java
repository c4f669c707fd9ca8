package io.millrace.format;

import io.millrace.chunk.CellType;
import io.millrace.chunk.Framing;
import io.millrace.chunk.RowWriter;
import io.millrace.columns.Aggregated;
import io.millrace.columns.NestedValue;
import io.millrace.event.BadEventException;
import io.millrace.event.Decoder;
import io.millrace.event.Event;
import io.millrace.event.Field;
import io.millrace.event.Slot;
import io.millrace.event.TemporalValue;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads one row that a {@link RowWriter} wrote. */
public final class RowDecoder implements Decoder {
  private static final CellType[] CELLS =
      Arrays.stream(CellType.values())
          .sorted(Comparator.comparingInt(cell -> cell.code))
          .toArray(CellType[]::new);

  private final Framing.TypedRows rows;
  private final ByteBuffer input;
  private final Event event;
  private final Listener listener;
  private final Field unread = new Field("");
  private @Nullable Slot @Nullable [] slots;

  public RowDecoder(Framing.TypedRows rows, byte[] input, Event event, Listener listener) {
    this.rows = rows;
    this.input = ByteBuffer.wrap(input);
    this.event = event;
    this.listener = listener;
  }

  public static @Nullable Object[] cells(byte[] input, int from, int count) {
    ByteBuffer cells = ByteBuffer.wrap(input).position(from);
    @Nullable Object[] values = new Object[count];
    Field field = new Field("");
    for (int i = 0; i < count; i++) {
      read(cells, field);
      values[i] = field.value();
    }
    return values;
  }

  /** A row's values by column, to show it. */
  public static Map<String, @Nullable Object> values(List<String> columns, byte[] row) {
    @Nullable Object[] cells = cells(row, 0, columns.size());
    Map<String, @Nullable Object> values = new LinkedHashMap<>();
    for (int i = 0; i < cells.length; i++) {
      values.put(columns.get(i), cells[i]);
    }
    return values;
  }

  @Override
  public void decode(int from, int to) {
    try {
      if (slots == null) {
        for (String column : rows.unread()) {
          if (event.reads(column)) {
            throw BadEventException.malformed(
                "the column \""
                    + column
                    + "\" was not read with this row; run its job again instead");
          }
        }
        slots = rows.columns().stream().map(event::find).toArray(Slot[]::new);
      }
      event.clear();
      input.position(from);
      for (Slot slot : slots) {
        read(input, slot == null ? unread : slot.field);
        if (slot != null) {
          slot.field.requireUtf8();
          slot.filled();
        }
      }
    } catch (BadEventException e) {
      listener.onReject(from, to, e);
      return;
    }
    listener.offer(from, to);
  }

  public static void read(ByteBuffer cells, Field field) {
    CellType cell = CELLS[cells.get()];
    switch (cell) {
      case NULL -> field.setNull();
      case LONG -> field.setLong(cells.getLong());
      case DOUBLE -> field.setDouble(cells.getDouble());
      case FLOAT -> field.set(cells.getFloat());
      case TRUE, FALSE -> field.set(cell == CellType.TRUE);
      case MOMENT -> field.set(TemporalValue.unpack(cells.getLong(), cells.getInt()));
      case PICKED -> {
        long time = cells.getLong();
        read(cells, field);
        field.set(new Aggregated.Picked(time, field.value()));
      }
      default -> {
        int length = cells.getInt();
        int start = cells.position();
        cells.position(start + length);
        if (cell == CellType.TEXT) {
          field.setText(cells.array(), start, length);
        } else if (cell == CellType.DECIMAL) {
          field.setDecimal(cells.array(), start, length);
        } else {
          field.set(value(cell, cells.array(), start, length));
        }
      }
    }
  }

  private static Object value(CellType cell, byte[] bytes, int start, int length) {
    return switch (cell) {
      case SKETCH -> new Aggregated.Sketch(Arrays.copyOfRange(bytes, start, start + length));
      case BYTES -> Arrays.copyOfRange(bytes, start, start + length);
      default -> NestedValue.decode(bytes, start, length);
    };
  }
}
