package io.millrace.fleet.window;

import io.millrace.fleet.protocol.Message;
import org.jspecify.annotations.Nullable;

/**
 * A block that a task holds, named by its offset in the task's input.
 *
 * @param firstRow the rows before this one have been passed on
 * @param events the events of the rows that are left
 * @param flush set once its job has ended, or its stream should wait for it no longer
 */
public record Staged(
    long offset,
    Message.Run run,
    int bytes,
    long arrivedAt,
    int firstRow,
    long events,
    Message.@Nullable Flush flush) {

  /** Rows from the front of what is left of a block. */
  public record Portion(long offset, int rows, long events) {}

  public Window.Key key() {
    return new Window.Key(run.flow(), run.interval());
  }

  public int rows() {
    return run.rows() - firstRow;
  }

  public Portion whole() {
    return new Portion(offset, rows(), events);
  }

  Staged without(Portion taken) {
    return new Staged(
        offset, run, bytes, arrivedAt, firstRow + taken.rows, events - taken.events, flush);
  }

  Staged flushed(Message.Flush by) {
    return new Staged(offset, run, bytes, arrivedAt, firstRow, events, by);
  }
}
