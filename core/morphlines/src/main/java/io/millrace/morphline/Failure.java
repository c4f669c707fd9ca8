package io.millrace.morphline;

import io.millrace.morphline.host.Refusals;
import org.jspecify.annotations.Nullable;
import org.kitesdk.morphline.api.Record;

/**
 * One rejected record.
 *
 * @param command the name of the command that failed it
 * @param location that command's file and line
 * @param cause what it threw, or null if it returned false, as grok does with no match
 * @param ordinal its place among the records read from the input, from 1; 0 for the input itself
 * @param record the record as that command left it
 */
public record Failure(
    String command, String location, @Nullable Throwable cause, long ordinal, Record record) {
  /** One line, with the message of every cause. */
  public String reason() {
    return command
        + " ("
        + location
        + ") "
        + (cause == null ? "did not accept it" : "failed: " + Refusals.describe(cause));
  }
}
