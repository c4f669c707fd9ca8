package io.millrace.columns;

/** The type of a stored column. */
public enum ValueType {
  STRING,
  LONG,
  FLOAT,
  DOUBLE;

  /** Whether a column holds {@link Double#doubleToLongBits} of its values. */
  public boolean isFloating() {
    return this == FLOAT || this == DOUBLE;
  }
}
