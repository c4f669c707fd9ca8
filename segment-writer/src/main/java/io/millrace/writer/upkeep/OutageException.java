package io.millrace.writer.upkeep;

import java.io.IOException;

/** Deep storage or Druid holds a task up in a way that may pass, as a damaged file will not. */
final class OutageException extends IOException {
  private static final long serialVersionUID = 1;

  OutageException(Exception cause) {
    super(cause);
  }
}
