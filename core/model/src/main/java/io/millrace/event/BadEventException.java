package io.millrace.event;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import io.millrace.columns.Interval;
import io.millrace.druid.expression.TimedRegex;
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
    LATENESS,
    LIMIT,
    /** It is replayed into an interval whose rows may already hold it. */
    REPLACED,
    /** The sink will not take it. */
    SINK
  }

  private final Kind kind;

  private final @Nullable String field;

  public BadEventException(Kind kind, String reason) {
    this(kind, null, reason);
  }

  /** {@code field} is the one at fault. */
  public BadEventException(Kind kind, @Nullable String field, String reason) {
    super(reason, null, false, false);
    this.kind = kind;
    this.field = field;
  }

  public static BadEventException malformed(String reason) {
    return new BadEventException(Kind.MALFORMED, reason);
  }

  /** {@code problem} goes on from the value and its field, as in "is not a number". */
  public static BadEventException notANumber(Object value, String field, @Nullable String problem) {
    return new BadEventException(
        Kind.VALUE, field, "\"%s\" in \"%s\" %s".formatted(excerpt(value), field, problem));
  }

  public static BadEventException tooLarge(String what, int limit) {
    return new BadEventException(
        Kind.LIMIT,
        "%s is over the limit of %,d bytes (tuningConfig.limits.eventBytes)"
            .formatted(what, limit));
  }

  public static BadEventException mayBeStored(Interval interval) {
    return new BadEventException(
        Kind.REPLACED,
        "the rows of %s may have this event, since a job has replaced them or read the same input; if they do not, append it with a job of its own"
            .formatted(interval));
  }

  public static BadEventException tooDeep(int limit) {
    return new BadEventException(
        Kind.LIMIT,
        "the event's nesting is past the limit of "
            + limit
            + " levels (tuningConfig.limits.depth)");
  }

  public static BadEventException of(TimedRegex.TimeoutException timeout) {
    return new BadEventException(
        Kind.LIMIT, timeout.getMessage() + " (tuningConfig.limits.regexMillis)");
  }

  public @Nullable String field() {
    return field;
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
