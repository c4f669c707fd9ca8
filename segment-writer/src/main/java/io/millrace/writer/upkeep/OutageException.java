package io.millrace.writer.upkeep;

import java.io.IOException;

/** Deep storage has failed in a way that may pass, as a missing or damaged file will not. */
final class OutageException extends IOException {
  private static final long serialVersionUID = 1;

  OutageException(IOException cause) {
    super(cause);
  }
}
