package io.millrace.fleet.stage;

import io.millrace.fleet.protocol.Frame;

/** Handles one partition's records. Whatever it sends and stores commits with their offsets. */
public interface Stage {
  /** Handles the record at an offset. */
  void handle(Frame frame, long offset);

  /** The oldest offset that the stage may read again, if it is older than the next. */
  default long oldestNeeded() {
    return Long.MAX_VALUE;
  }

  /** The partition has moved, or the application is stopping. */
  default void close() {}
}
