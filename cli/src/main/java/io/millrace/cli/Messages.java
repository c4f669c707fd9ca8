package io.millrace.cli;

import io.millrace.query.output.TablePrinter;
import org.jspecify.annotations.Nullable;

/** Standard error: messages, and one line of progress that they push down. */
final class Messages {
  /** The launcher finds this out, since Java cannot ask about one stream alone. */
  static final boolean TERMINAL = Boolean.getBoolean("terminal.stderr");

  private static final String CLEAR_LINE = "\r\u001b[K";
  private static boolean progressShown;
  private static boolean silent;

  private Messages() {}

  static synchronized void say(String message) {
    endProgress();
    if (!silent) {
      System.err.println(printable(message));
    }
  }

  /**
   * A tab cannot steer the terminal. One space for it keeps a caret under the word that it marks.
   */
  static String printable(String message) {
    return TablePrinter.printable(message.replace('\t', ' '));
  }

  /** An error that has several lines, as DuckDB's do. */
  static void errorLines(@Nullable String message) {
    ("error: " + message).lines().forEach(Messages::say);
  }

  /** Says no more, since what fails while the process is being stopped is no news. */
  static synchronized void silence() {
    silent = true;
  }

  static void note(String message) {
    say("note: " + message);
  }

  static void warn(String message) {
    say("warning: " + message);
  }

  static void error(String message) {
    say("error: " + message);
  }

  static synchronized void progress(String line) {
    if (TERMINAL) {
      System.err.print(CLEAR_LINE + line);
      progressShown = true;
    } else {
      System.err.println(line);
    }
  }

  static synchronized void endProgress() {
    if (progressShown) {
      System.err.print(CLEAR_LINE);
      progressShown = false;
    }
  }
}
