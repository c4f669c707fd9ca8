package io.millrace.query.output;

import com.google.common.base.Ascii;
import java.io.IOException;
import java.io.OutputStream;

/** The ways to print rows. */
public enum OutputFormat {
  TABLE("text/plain;charset=UTF-8", TablePrinter::new),
  /** One object to a line. */
  JSONL("application/x-ndjson", JsonLinesPrinter::new),
  /** One object, with the columns and their types, and each row as an array. */
  JSON("application/json", JsonPrinter::new),
  CSV("text/csv;charset=UTF-8", CsvPrinter::new);

  private final String mediaType;

  @SuppressWarnings("ImmutableEnumChecker") // Each is a constructor.
  private final Opener opener;

  private interface Opener {
    Printer open(OutputStream out) throws IOException;
  }

  OutputFormat(String mediaType, Opener opener) {
    this.mediaType = mediaType;
    this.opener = opener;
  }

  public String mediaType() {
    return mediaType;
  }

  public Printer open(OutputStream out) throws IOException {
    return opener.open(out);
  }

  @Override
  public String toString() {
    return Ascii.toLowerCase(name());
  }
}
