package io.millrace.cli;

import io.millrace.query.output.OutputFormat;
import io.millrace.query.output.TimedRows;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.FilterOutputStream;
import java.io.IOException;

/** Where rows go: as JSON lines when it is piped, and as a table on a terminal. */
final class StandardOutput extends FilterOutputStream {
  static final boolean TERMINAL = Boolean.getBoolean("terminal.stdout");
  static final OutputFormat FORMAT = TERMINAL ? OutputFormat.TABLE : OutputFormat.JSONL;

  /** The reader has gone, as {@code head} does when it has enough. */
  static final class ClosedException extends RuntimeException {
    private static final long serialVersionUID = 1;
  }

  StandardOutput() {
    super(new FileOutputStream(FileDescriptor.out));
  }

  static TimedRows rows() throws IOException {
    return new TimedRows(FORMAT.open(new StandardOutput()));
  }

  @Override
  public void write(byte[] bytes, int from, int length) throws IOException {
    if (TERMINAL) {
      Messages.endProgress();
    }
    try {
      out.write(bytes, from, length);
    } catch (IOException e) {
      if ("Broken pipe".equals(e.getMessage())) {
        throw new ClosedException();
      }
      throw e;
    }
  }
}
