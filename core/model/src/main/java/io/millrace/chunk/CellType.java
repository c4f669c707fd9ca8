package io.millrace.chunk;

/** The byte before each value of a typed row. The codes are part of the wire format. */
public enum CellType {
  NULL(0),
  TEXT(1),
  LONG(2),
  DOUBLE(3),
  FLOAT(4),
  TRUE(5),
  FALSE(6),
  DECIMAL(7),
  MOMENT(8),
  BYTES(9),
  NESTED(10),
  SKETCH(11),
  /** A time, and then another cell. */
  PICKED(12);

  public final byte code;

  CellType(int code) {
    this.code = (byte) code;
  }
}
