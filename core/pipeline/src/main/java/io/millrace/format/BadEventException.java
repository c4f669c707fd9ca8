package io.millrace.format;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** One event cannot be stored. It has no stack trace, since bad events can come by the million. */
public final class BadEventException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** The few kinds of reason, by which rejects are counted. */
  public enum Kind {
    MALFORMED,
    TIMESTAMP,
    VALUE,
    TRANSFORM,
    LIMIT
  }

  private final Kind kind;

  public BadEventException(Kind kind, String reason) {
    super(reason, null, false, false);
    this.kind = kind;
  }

  public Kind kind() {
    return kind;
  }

  /** Enough of a value to recognise it by. */
  public static String excerpt(@Nullable Object value) {
    String text = value instanceof Object[] array ? Arrays.toString(array) : String.valueOf(value);
    return CharMatcher.javaIsoControl().replaceFrom(Ascii.truncate(text, 80, "..."), ' ');
  }

  public String reason() {
    return requireNonNull(getMessage());
  }
}
