package io.millrace.cli;

import com.google.common.util.concurrent.Uninterruptibles;

/**
 * Stops a fleet and then its broker if the process is told to end, so that the next start is quick.
 */
final class OnExit implements AutoCloseable {
  private final Thread hook;

  OnExit(Runnable stopFleet, EmbeddedBroker broker) {
    hook =
        new Thread(
            () -> {
              Messages.say("interrupted; a job that has not committed publishes nothing");
              Messages.silence();
              stopFleet.run();
              broker.close();
            });
    Runtime.getRuntime().addShutdownHook(hook);
  }

  @Override
  public void close() {
    try {
      Runtime.getRuntime().removeShutdownHook(hook);
    } catch (IllegalStateException alreadyExiting) {
      Uninterruptibles.joinUninterruptibly(hook);
    }
  }
}
