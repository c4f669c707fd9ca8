package io.millrace.morphline.command.text;

import io.millrace.regex.WatchedText;
import org.kitesdk.morphline.api.MorphlineRuntimeException;

/** The time that a command's regular expression has for one value. */
final class RegexLimit {
  private static final long MILLIS = 1_000;

  /** A long text is given more time, since a sound expression needs more too. */
  private static final int CHARACTERS_PER_EXTRA_MILLI = 1_000;

  private RegexLimit() {}

  static WatchedText watch() {
    return new WatchedText(
        length -> MILLIS + length / CHARACTERS_PER_EXTRA_MILLI, MorphlineRuntimeException::new);
  }
}
