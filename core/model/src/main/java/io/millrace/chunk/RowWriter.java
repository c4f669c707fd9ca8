package io.millrace.chunk;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.columns.Aggregated;
import io.millrace.columns.NestedValue;
import io.millrace.event.TemporalValue;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Writes the rows of a source that has types of its own, one value for each column in turn. */
public record RowWriter(Records records) {
  public void beginRow() {
    records.begin();
  }

  public void endRow() {
    records.end();
  }

  public void addLong(long value) {
    put(CellType.LONG, Long.BYTES).putLong(value);
  }

  public void addDouble(double value) {
    put(CellType.DOUBLE, Double.BYTES).putDouble(value);
  }

  public void addText(byte[] utf8) {
    put(CellType.TEXT, utf8);
  }

  /** An exact number, in ASCII. */
  public void addDecimal(byte[] digits) {
    put(CellType.DECIMAL, digits);
  }

  /**
   * Null, a string, a number, a boolean, bytes, a list or map of those, or an {@link Aggregated}.
   */
  public void add(@Nullable Object value) {
    if (value == null) {
      put(CellType.NULL, 0);
    } else if (value instanceof String text) {
      addText(text.getBytes(UTF_8));
    } else if (value instanceof Number number) {
      addNumber(number);
    } else if (value instanceof Boolean flag) {
      put(flag ? CellType.TRUE : CellType.FALSE, 0);
    } else if (value instanceof byte[] bytes) {
      put(CellType.BYTES, bytes);
    } else if (value instanceof Aggregated.Sketch sketch) {
      put(CellType.SKETCH, sketch.bytes());
    } else if (value instanceof Aggregated.Picked picked) {
      put(CellType.PICKED, Long.BYTES).putLong(picked.time());
      add(picked.value());
    } else {
      put(CellType.NESTED, NestedValue.encode(value, false));
    }
  }

  private void addNumber(Number number) {
    if (number instanceof Double) {
      addDouble(number.doubleValue());
    } else if (number instanceof Float) {
      put(CellType.FLOAT, Float.BYTES).putFloat(number.floatValue());
    } else if (number instanceof BigDecimal || number instanceof BigInteger) {
      addDecimal(number.toString().getBytes(UTF_8));
    } else if (number instanceof TemporalValue moment) {
      put(CellType.MOMENT, Long.BYTES + Integer.BYTES)
          .putLong(moment.longValue())
          .putInt(moment.packedRest());
    } else {
      addLong(number.longValue());
    }
  }

  private void put(CellType cell, byte[] content) {
    put(cell, Integer.BYTES + content.length).putInt(content.length).put(content);
  }

  private ByteBuffer put(CellType cell, int length) {
    return records.room(1 + length).put(cell.code);
  }
}
