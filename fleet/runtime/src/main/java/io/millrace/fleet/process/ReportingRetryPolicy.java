package io.millrace.fleet.process;

import io.millrace.fleet.stage.Problems;
import io.millrace.sink.RetryPolicy;
import java.io.IOException;
import java.util.function.BooleanSupplier;

/**
 * Waits for a server, as one of the process's problems, for as long as that is wanted.
 *
 * @param subject ends with " of" and the datasource, so that its status shows the problem
 */
public record ReportingRetryPolicy(Problems problems, String subject, BooleanSupplier wanted)
    implements RetryPolicy {
  @Override
  public void failed(Exception cause) throws IOException {
    if (!wanted.getAsBoolean()) {
      succeeded();
      throw new IOException(cause);
    }
    problems.retrying(subject, cause);
  }

  @Override
  public void succeeded() {
    problems.clear(subject);
  }
}
