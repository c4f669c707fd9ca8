package io.millrace.format;

import static java.nio.charset.StandardCharsets.UTF_8;

/** Finds where CSV and TSV records end, minding line breaks inside quotes. */
final class DelimitedFraming {
  /** The record's quoted field is still open at the end of the range. */
  static final int UNCLOSED = -1;

  private final boolean quoted;
  private final byte separatorEnd;

  DelimitedFraming(String separator, boolean quoted) {
    this.quoted = quoted;
    byte[] utf8 = separator.getBytes(UTF_8);
    separatorEnd = utf8[utf8.length - 1];
  }

  /** The line break after the record at {@code from}, the end of the range, or UNCLOSED. */
  int recordEnd(byte[] bytes, int from, int to) {
    for (int at = nextStop(bytes, from, to); at < to; at = nextStop(bytes, at + 1, to)) {
      if (Lines.isBreak(bytes[at])) {
        return at;
      }
      if (quoted && (at == from || bytes[at - 1] == separatorEnd)) {
        at = closingQuote(bytes, at + 1, to);
        if (at == UNCLOSED) {
          return UNCLOSED;
        }
      }
    }
    return to;
  }

  /** The start of the first record that does not end in the range. */
  int lastBoundary(byte[] bytes, int from, int to) {
    int boundary = from;
    for (int end = recordEnd(bytes, from, to);
        end != UNCLOSED && end < to;
        end = recordEnd(bytes, boundary, to)) {
      boundary = Lines.after(bytes, end, to);
    }
    return boundary;
  }

  /** The next line break or quote, or the end of the range. */
  private static int nextStop(byte[] bytes, int from, int to) {
    for (int at = from; at < to; at += Long.BYTES) {
      long word = Words.at(bytes, at, to);
      long stops = Lines.breaks(word) | Words.equal(word, '"');
      if (stops != 0) {
        return at + Words.first(stops);
      }
    }
    return to;
  }

  private static int closingQuote(byte[] bytes, int from, int to) {
    for (int at = from; at < to; at++) {
      if (bytes[at] == '"') {
        if (at + 1 == to || bytes[at + 1] != '"') {
          return at;
        }
        at++;
      }
    }
    return UNCLOSED;
  }
}
