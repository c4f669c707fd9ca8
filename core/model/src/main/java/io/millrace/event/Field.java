package io.millrace.event;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Strings;
import com.google.common.base.Utf8;
import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/**
 * One field of the current event. It is filled anew for each event.
 *
 * <p>Text is a range of UTF-8 bytes, often in the input itself, and becomes a string only if
 * something asks for {@link #value}.
 */
public final class Field {
  /** Which accessor holds the value. Booleans, lists and objects are {@code OTHER}. */
  public enum Kind {
    NULL,
    TEXT,
    LONG,
    DOUBLE,
    OTHER
  }

  private static final byte[] NO_BYTES = {};

  private final String name;
  private Kind kind = Kind.NULL;
  private byte[] bytes = NO_BYTES;
  private int start;
  private int length;
  private long longValue;
  private double doubleValue;
  private @Nullable Object boxed;

  public Field(String name) {
    this.name = name;
  }

  public String name() {
    return name;
  }

  public Kind kind() {
    return kind;
  }

  public byte[] bytes() {
    return bytes;
  }

  public int start() {
    return start;
  }

  public int length() {
    return length;
  }

  public long longValue() {
    return longValue;
  }

  public double doubleValue() {
    return doubleValue;
  }

  /** The value as Druid's expressions and filters expect it. */
  public @Nullable Object value() {
    return switch (kind) {
      case NULL -> null;
      case TEXT -> text();
      case LONG -> Long.valueOf(longValue);
      case DOUBLE -> Double.valueOf(doubleValue);
      case OTHER -> other();
    };
  }

  /** The value of a {@code TEXT} field. */
  public String text() {
    if (boxed == null) {
      boxed = new String(bytes, start, length, UTF_8);
    }
    return (String) boxed;
  }

  /** Whether it is an exact number that {@link #bytes} spell, with no exponent. */
  public boolean isPlainDecimal() {
    if (kind != Kind.OTHER || boxed != null) {
      return false;
    }
    for (int at = start; at < start + length; at++) {
      if (bytes[at] > '9') {
        return false;
      }
    }
    return true;
  }

  public void setNull() {
    kind = Kind.NULL;
  }

  public void setText(byte[] utf8, int from, int byteCount) {
    kind = Kind.TEXT;
    bytes = utf8;
    start = from;
    length = byteCount;
    boxed = null;
  }

  /** It becomes a {@link BigDecimal} only if something asks for {@link #value}. */
  public void setDecimal(byte[] ascii, int from, int byteCount) {
    setText(ascii, from, byteCount);
    kind = Kind.OTHER;
  }

  public void setLong(long value) {
    kind = Kind.LONG;
    longValue = value;
  }

  public void setDouble(double value) {
    kind = Kind.DOUBLE;
    doubleValue = value;
  }

  public void set(@Nullable Object value) {
    if (value == null) {
      setNull();
    } else if (value instanceof Double number) {
      setDouble(number);
    } else if (value instanceof Long || value instanceof Integer) {
      setLong(((Number) value).longValue());
    } else if (value instanceof String text) {
      byte[] utf8 = text.getBytes(UTF_8);
      setText(utf8, 0, utf8.length);
    } else {
      kind = Kind.OTHER;
      boxed = value;
    }
  }

  /** Takes another field's value, and makes no object. */
  public void copy(Field other) {
    kind = other.kind;
    bytes = other.bytes;
    start = other.start;
    length = other.length;
    longValue = other.longValue;
    doubleValue = other.doubleValue;
    boxed = other.boxed;
  }

  /** Rejects the event if this is text that another reader has not checked, and is not UTF-8. */
  public void requireUtf8() {
    if (kind == Kind.TEXT && !Utf8.isWellFormed(bytes, start, length)) {
      throw new BadEventException(
          BadEventException.Kind.MALFORMED,
          Strings.emptyToNull(name),
          "a string is not UTF-8 text");
    }
  }

  private Object other() {
    if (boxed == null) {
      boxed = new BigDecimal(new String(bytes, start, length, UTF_8));
    }
    return boxed;
  }

  /** Lets go of the input that the text pointed into. */
  void release() {
    setText(NO_BYTES, 0, 0);
    setNull();
  }
}
