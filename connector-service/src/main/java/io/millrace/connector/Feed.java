package io.millrace.connector;

import java.io.IOException;

/** Brings a stream's messages from another system to the fleet's cluster. */
interface Feed {
  /**
   * Runs until its thread is interrupted, or it fails. It is then run again, and must lose nothing.
   *
   * @param working to be called whenever the other system has answered
   */
  void run(Runnable working) throws IOException, InterruptedException;
}
