package io.millrace.morphline;

import org.jspecify.annotations.Nullable;
import org.kitesdk.morphline.api.Record;
import org.kitesdk.morphline.base.Fields;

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
    boolean nothingToRead =
        command.startsWith("read") && record.get(Fields.ATTACHMENT_BODY).isEmpty();
    String refusal = nothingToRead ? "found no attachment to read" : "did not accept it";
    return command
        + " ("
        + location
        + ") "
        + (cause == null ? refusal : "failed: " + MorphlineException.describe(cause));
  }
}
