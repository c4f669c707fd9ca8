package io.millrace.sink;

import io.millrace.chunk.UnreachableException;
import java.io.IOException;
import java.io.InterruptedIOException;

/** Waits for a server that is away. */
public interface RetryPolicy {
  long LONGEST_PAUSE_MILLIS = 5_000;

  /** Something that can be tried again. */
  interface Attempt<T> {
    T make() throws IOException;
  }

  /** Hears why an attempt has failed. It throws if there is to be no other. */
  void failed(Exception cause) throws IOException;

  /** An attempt has succeeded. */
  void succeeded();

  default <T> T persist(Attempt<T> attempt) throws IOException {
    for (long pause = 100; ; pause = Math.min(2 * pause, LONGEST_PAUSE_MILLIS)) {
      try {
        T result = attempt.make();
        succeeded();
        return result;
      } catch (IOException | UnreachableException e) {
        failed(e);
      }
      try {
        Thread.sleep(pause);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new InterruptedIOException();
      }
    }
  }
}
