package io.millrace.system.connectors;

import io.millrace.sink.RetryPolicy;

/** Fails the test where a loader would try again. */
record NoRetries() implements RetryPolicy {
  @Override
  public void failed(Exception cause) {
    throw new AssertionError(cause);
  }

  @Override
  public void succeeded() {}
}
