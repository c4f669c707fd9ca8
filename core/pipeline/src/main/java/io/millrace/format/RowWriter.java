package io.millrace.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.columns.Aggregated;
import io.millrace.columns.NestedValue;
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
    put(Cell.LONG, Long.BYTES).putLong(value);
  }

  public void addDouble(double value) {
    put(Cell.DOUBLE, Double.BYTES).putDouble(value);
  }

  public void addText(byte[] utf8) {
    put(Cell.TEXT, utf8);
  }

  /** An exact number, in ASCII. */
  public void addDecimal(byte[] digits) {
    put(Cell.DECIMAL, digits);
  }

  /**
   * Null, a string, a number, a boolean, bytes, a list or map of those, or an {@link Aggregated}.
   */
  public void add(@Nullable Object value) {
    if (value == null) {
      put(Cell.NULL, 0);
    } else if (value instanceof String text) {
      addText(text.getBytes(UTF_8));
    } else if (value instanceof Number number) {
      addNumber(number);
    } else if (value instanceof Boolean flag) {
      put(flag ? Cell.TRUE : Cell.FALSE, 0);
    } else if (value instanceof byte[] bytes) {
      put(Cell.BYTES, bytes);
    } else if (value instanceof Aggregated.Sketch sketch) {
      put(Cell.SKETCH, sketch.bytes());
    } else if (value instanceof Aggregated.Picked picked) {
      put(Cell.PICKED, Long.BYTES).putLong(picked.time());
      add(picked.value());
    } else {
      put(Cell.NESTED, NestedValue.encode(value, false));
    }
  }

  private void addNumber(Number number) {
    if (number instanceof Double) {
      addDouble(number.doubleValue());
    } else if (number instanceof Float) {
      put(Cell.FLOAT, Float.BYTES).putFloat(number.floatValue());
    } else if (number instanceof BigDecimal || number instanceof BigInteger) {
      addDecimal(number.toString().getBytes(UTF_8));
    } else if (number instanceof Moment moment) {
      put(Cell.MOMENT, Long.BYTES + Integer.BYTES)
          .putLong(moment.longValue())
          .putInt(moment.packedRest());
    } else {
      addLong(number.longValue());
    }
  }

  private void put(Cell cell, byte[] content) {
    put(cell, Integer.BYTES + content.length).putInt(content.length).put(content);
  }

  private ByteBuffer put(Cell cell, int length) {
    return records.room(1 + length).put(cell.code);
  }
}
