package io.millrace.columns;

import java.util.Arrays;

/**
 * What the values of a stored column turned out to be. The codes are part of the manifest format.
 */
public enum StoredType {
  /** A column that takes its type from its values, and had none. */
  NONE('-'),
  TEXT('t'),
  /** Multi-value strings. */
  TEXTS('m'),
  LONG('l'),
  FLOAT('f'),
  DOUBLE('d'),
  /** Arrays, objects, or values of several types. */
  JSON('j'),
  SKETCH('s');

  public final char code;

  StoredType(char code) {
    this.code = code;
  }

  public static StoredType ofCode(char code) {
    return Arrays.stream(values()).filter(type -> type.code == code).findFirst().orElse(JSON);
  }

  /** That of a plain string or number. */
  public static StoredType of(ValueType type) {
    return type.isNumber() ? valueOf(type.name()) : TEXT;
  }

  /** A sketch counts as its estimate. */
  public boolean isNumber() {
    return this == LONG || this == FLOAT || this == DOUBLE || this == SKETCH;
  }

  /** The narrowest type that can show the values of both. */
  public StoredType or(StoredType other) {
    if (this == other || other == NONE) {
      return this;
    }
    if (this == NONE) {
      return other;
    }
    if (this == JSON || other == JSON) {
      return JSON;
    }
    if (this == TEXTS || other == TEXTS) {
      return TEXTS;
    }
    return isNumber() && other.isNumber() ? DOUBLE : TEXT;
  }
}
