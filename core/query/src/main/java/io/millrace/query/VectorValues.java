package io.millrace.query;

import io.millrace.druid.reader.StoredColumns;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.Arrays;
import org.duckdb.DuckDBColumnType;
import org.duckdb.DuckDBWritableVector;
import org.jspecify.annotations.Nullable;

/** Fills one of DuckDB's vectors. Strings go in together, since each call is a native one. */
final class VectorValues implements StoredColumns.Values {
  /** In milliseconds, a little under the most microseconds that a long holds. */
  private static final long TIMESTAMP_LIMIT = 9_200_000_000_000_000L;

  private final DuckDBWritableVector vector;
  private final DuckDBColumnType type;
  private final byte[] @Nullable [] texts;
  private long lastMillis;
  private LocalDateTime lastTime = LocalDate.EPOCH.atStartOfDay();

  VectorValues(DuckDBWritableVector vector) {
    this.vector = vector;
    type = vector.getType();
    texts = new byte[type == DuckDBColumnType.VARCHAR ? (int) vector.rowCount() : 0][];
  }

  @Override
  public void setLong(int row, long value) {
    if (type != DuckDBColumnType.TIMESTAMP) {
      vector.setLong(row, value);
      return;
    }
    // A segment may hold a time that DuckDB cannot, which must not fail every query of its table.
    if (Math.abs(value) >= TIMESTAMP_LIMIT) {
      vector.setNull(row);
      return;
    }
    if (value != lastMillis) {
      lastMillis = value;
      lastTime =
          LocalDateTime.ofEpochSecond(
              Math.floorDiv(value, 1_000), Math.floorMod(value, 1_000) * 1_000_000, ZoneOffset.UTC);
    }
    vector.setTimestamp(row, lastTime);
  }

  @Override
  public void setDouble(int row, double value) {
    if (type == DuckDBColumnType.FLOAT) {
      vector.setFloat(row, (float) value);
    } else {
      vector.setDouble(row, value);
    }
  }

  @Override
  public void setText(int row, byte[] utf8) {
    texts[row] = utf8;
  }

  @Override
  public void setNull(int row) {
    if (texts.length == 0) {
      vector.setNull(row);
    }
  }

  void finish(int rows) {
    if (texts.length > 0 && rows > 0) {
      vector.setStringUtf8Batch(0, rows == texts.length ? texts : Arrays.copyOf(texts, rows));
    }
  }
}
