package io.millrace.chunk;

import java.util.List;

/**
 * The separator and column names of one CSV or TSV input.
 *
 * @param spaced whether a space follows each separator, which is then no part of a value
 * @param quoted whether the header shows that quotes enclose values, even if the spec says TSV
 */
public record Header(String separator, List<String> columns, boolean spaced, boolean quoted) {
  /** A header, where it starts, and where the records under it do. */
  public record Found(Header header, int start, int bodyStart) {}

  public Header(String separator, List<String> columns, boolean spaced) {
    this(separator, columns, spaced, false);
  }
}
