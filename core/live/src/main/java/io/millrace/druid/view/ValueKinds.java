package io.millrace.druid.view;

import io.millrace.columns.MultiValue;
import io.millrace.columns.NestedValue;
import io.millrace.columns.Texts;

/** Sorts text entries into kinds. The kinds that a column has decide its type in a segment. */
final class ValueKinds {
  private static final int STRING = 1;
  private static final int LONG = 1 << 1;
  private static final int DOUBLE = 1 << 2;
  private static final int BOOLEAN = 1 << 3;
  private static final int NULL = 1 << 4;
  private static final int ARRAY = 1 << 5;
  private static final int OBJECT = 1 << 6;

  /** A long that keeps a column of numbers from being one of doubles. */
  private static final int WIDE = 1 << 7;

  /** An entry this short has too few digits to be {@link #WIDE}. */
  private static final int NARROW_BYTES = 16;

  private ValueKinds() {}

  /** Of an entry that is not null. */
  static int of(Texts texts, int id) {
    byte[] bytes = texts.bytes();
    int start = texts.starts()[id];
    int length = texts.lengths()[id];
    if (texts.isMultiValue(id)) {
      return MultiValue.hasNull(bytes, start, length) ? ARRAY | NULL : ARRAY;
    }
    return switch (NestedValue.shape(texts, id)) {
      case STRING -> STRING;
      case LONG -> length <= NARROW_BYTES || NestedValue.fitsDouble(texts, id) ? LONG : WIDE;
      case DOUBLE -> DOUBLE;
      case CONTAINER ->
          bytes[start + 1] == '{' ? OBJECT : ARRAY | elements(bytes, start + 2, start + length - 1);
    };
  }

  /** Of the elements of an array in compact JSON. It is skimmed, since parsing takes far longer. */
  private static int elements(byte[] json, int from, int to) {
    int kinds = 0;
    for (int at = from; at < to; ) {
      if (json[at] == '[' || json[at] == '{') {
        return json[at] == '[' ? OBJECT | NULL : OBJECT;
      }
      int end = endOfElement(json, at, to);
      kinds |=
          switch (json[at]) {
            case '"' -> STRING;
            case 't', 'f' -> BOOLEAN;
            case 'n' -> NULL;
            default -> isWhole(json, at, end) ? LONG : DOUBLE;
          };
      at = end + 1;
    }
    return kinds;
  }

  private static int endOfElement(byte[] json, int start, int to) {
    boolean quoted = false;
    int at = start;
    while (at < to && (quoted || json[at] != ',')) {
      quoted ^= json[at] == '"';
      at += json[at] == '\\' ? 2 : 1;
    }
    return at;
  }

  private static boolean isWhole(byte[] json, int from, int to) {
    for (int at = from; at < to; at++) {
      if (json[at] != '-' && !Character.isDigit(json[at])) {
        return false;
      }
    }
    return true;
  }
}
