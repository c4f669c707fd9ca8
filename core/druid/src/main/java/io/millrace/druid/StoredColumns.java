package io.millrace.druid;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.columns.Interval;
import io.millrace.columns.Json;
import io.millrace.columns.StoredType;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import org.apache.druid.query.dimension.DefaultDimensionSpec;
import org.apache.druid.segment.ColumnSelectorFactory;
import org.apache.druid.segment.ColumnValueSelector;
import org.apache.druid.segment.Cursor;
import org.apache.druid.segment.CursorHolder;
import org.apache.druid.segment.DimensionSelector;
import org.jspecify.annotations.Nullable;

/** Reads some columns of a segment in batches, each as a type that its table has chosen. */
public final class StoredColumns implements AutoCloseable {
  /** The strings of a larger dictionary seldom repeat. */
  private static final int MAX_REMEMBERED = 1 << 18;

  private final CursorHolder holder;
  private final @Nullable Cursor cursor;
  private final Copier[] copiers;

  /** A column, which the segment may lack. */
  public record Wanted(String name, StoredType type) {}

  /** Takes the values of one column. Lists and nested values come as JSON text. */
  public interface Values {
    void setLong(int row, long value);

    void setDouble(int row, double value);

    void setText(int row, byte[] utf8);

    void setNull(int row);
  }

  private interface Copier {
    void copy(int row, Values into);
  }

  public StoredColumns(SegmentReader segment, Interval interval, List<Wanted> columns) {
    holder = segment.cursor(interval, null);
    Cursor rows = holder.asCursor();
    cursor = rows;
    copiers =
        rows == null
            ? new Copier[0]
            : columns.stream()
                .map(
                    column ->
                        copier(rows.getColumnSelectorFactory(), column, segment.type(column.name)))
                .toArray(Copier[]::new);
  }

  /** Returns how many rows it read, which is none only at the end. */
  public int read(Values[] columns, int most) {
    int row = 0;
    for (;
        cursor != null && row < most && !cursor.isDone();
        row++, cursor.advanceUninterruptibly()) {
      for (int i = 0; i < copiers.length; i++) {
        copiers[i].copy(row, columns[i]);
      }
    }
    return row;
  }

  @Override
  public void close() {
    holder.close();
  }

  private static Copier copier(ColumnSelectorFactory columns, Wanted wanted, StoredType stored) {
    if (stored == StoredType.NONE) {
      return (row, into) -> into.setNull(row);
    }
    boolean isPlain =
        stored == wanted.type && columns.getColumnCapabilities(wanted.name).isPrimitive();
    if (isPlain && stored == StoredType.TEXT) {
      DimensionSelector texts = columns.makeDimensionSelector(DefaultDimensionSpec.of(wanted.name));
      if (texts.nameLookupPossibleInAdvance() && texts.supportsLookupNameUtf8()) {
        return texts(texts);
      }
    }
    ColumnValueSelector<?> source = columns.makeColumnValueSelector(wanted.name);
    if (!isPlain || !stored.isNumber()) {
      return (row, into) -> convert(SegmentReader.shown(source.getObject()), wanted, row, into);
    }
    return (row, into) -> {
      if (source.isNull()) {
        into.setNull(row);
      } else if (stored == StoredType.LONG) {
        into.setLong(row, source.getLong());
      } else {
        into.setDouble(row, source.getDouble());
      }
    };
  }

  private static Copier texts(DimensionSelector source) {
    byte[][] known = new byte[Math.min(source.getValueCardinality(), MAX_REMEMBERED)][];
    return (row, into) -> {
      int id = source.getRow().get(0);
      byte[] text = id < known.length ? known[id] : null;
      if (text == null) {
        ByteBuffer stored = source.lookupNameUtf8(id);
        if (stored == null) {
          into.setNull(row);
          return;
        }
        text = new byte[stored.remaining()];
        stored.get(text);
        if (id < known.length) {
          known[id] = text;
        }
      }
      into.setText(row, text);
    };
  }

  private static void convert(@Nullable Object value, Wanted wanted, int row, Values into) {
    StoredType type = wanted.type;
    if (value == null) {
      into.setNull(row);
    } else if (type == StoredType.TEXTS) {
      into.setText(row, Json.write(value instanceof List<?> ? value : List.of(value.toString())));
    } else if (!type.isNumber()) {
      boolean asJson =
          type == StoredType.JSON || value instanceof List<?> || value instanceof Map<?, ?>;
      into.setText(row, asJson ? Json.write(value) : value.toString().getBytes(UTF_8));
    } else if (type == StoredType.LONG && value instanceof Long whole) {
      into.setLong(row, whole);
    } else if (type != StoredType.LONG && value instanceof Number number) {
      into.setDouble(row, number.doubleValue());
    } else {
      throw new IllegalArgumentException(
          "the column \"%s\" has another type there than in newer segments; compact that interval"
              .formatted(wanted.name));
    }
  }
}
