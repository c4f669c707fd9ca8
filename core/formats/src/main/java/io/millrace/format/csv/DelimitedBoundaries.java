package io.millrace.format.csv;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.chunk.Header;
import io.millrace.format.Lines;
import io.millrace.format.SwarBytes;
import io.millrace.pipeline.Format;
import io.millrace.pipeline.Pipeline;

/** Finds where CSV and TSV records end, minding line breaks inside quotes. */
public final class DelimitedBoundaries {
  /** The record's quoted field is still open at the end of the range. */
  static final int UNCLOSED = -1;

  /** Past so many lines with a separator, a quote that TSV has left open was only a stray one. */
  private static final int MAX_ROWS_IN_FIELD = 100;

  private final Quotes quotes;
  private final byte separatorStart;
  private final byte separatorEnd;
  private boolean joinedLines;
  private boolean quotedSeparator;

  private enum Quotes {
    ENCLOSE,
    /** They are text, but the lines of a quoted field still belong together. */
    JOIN_LINES,
    MEAN_NOTHING
  }

  public DelimitedBoundaries(String separator, boolean quoted) {
    this(separator, quoted ? Quotes.ENCLOSE : Quotes.MEAN_NOTHING);
  }

  private DelimitedBoundaries(String separator, Quotes quotes) {
    this.quotes = quotes;
    byte[] utf8 = separator.getBytes(UTF_8);
    separatorStart = utf8[0];
    separatorEnd = utf8[utf8.length - 1];
  }

  public static DelimitedBoundaries of(Pipeline pipeline, DelimitedFormat format, Header header) {

    boolean isTsv =
        !format.hasQuoting(header)
            && !(pipeline.format() instanceof Format.Positional)
            && !pipeline.transforms().takesBytes();
    return isTsv
        ? new DelimitedBoundaries(header.separator(), Quotes.JOIN_LINES)
        : new DelimitedBoundaries(header.separator(), format.hasQuoting(header));
  }

  /** The line break after the record at {@code from}, the end of the range, or UNCLOSED. */
  public int recordEnd(byte[] bytes, int from, int to) {
    return recordEnd(bytes, from, to, false);
  }

  /** Whether the last record was TSV with a quoted field that closes on a later line. */
  boolean joinedLines() {
    return joinedLines;
  }

  /** Whether the last record was TSV with a separator inside a quoted field. */
  boolean quotedSeparator() {
    return quotedSeparator;
  }

  private int recordEnd(byte[] bytes, int from, int to, boolean textGoesOn) {
    joinedLines = false;
    quotedSeparator = false;
    for (int at = nextStop(bytes, from, to); at < to; at = nextStop(bytes, at + 1, to)) {
      if (Lines.isBreak(bytes[at])) {
        return at;
      }
      if (quotes != Quotes.MEAN_NOTHING && (at == from || bytes[at - 1] == separatorEnd)) {
        at =
            quotes == Quotes.ENCLOSE
                ? closingQuote(bytes, at + 1, to)
                : quoteOnLaterLine(bytes, at, to, textGoesOn);
        if (at == UNCLOSED) {
          return UNCLOSED;
        }
      }
    }
    return to;
  }

  /** The start of the first record that does not end in the range. */
  public int lastBoundary(byte[] bytes, int from, int to) {
    int boundary = from;
    for (int end = recordEnd(bytes, from, to, true);
        end != UNCLOSED && end < to;
        end = recordEnd(bytes, boundary, to, true)) {
      boundary = Lines.after(bytes, end, to);
    }
    return boundary;
  }

  /** The quote that closes a field on a later line, or else the opening one, which is then text. */
  private int quoteOnLaterLine(byte[] bytes, int opening, int to, boolean textGoesOn) {
    int closing = opening;
    int rows = 0;
    boolean broken = false;
    boolean separated = false;
    for (int at = opening + 1; at < to; at++) {
      if (Lines.isBreak(bytes[at])) {
        rows += broken && separated ? 1 : 0;
        if (rows == MAX_ROWS_IN_FIELD) {
          return closing;
        }
        broken = true;
        separated = false;
      } else if (bytes[at] != '"') {
        separated |= bytes[at] == separatorStart;
      } else if (endsField(bytes, at + 1, to)) {
        joinedLines |= broken;
        quotedSeparator |= separated;
        closing = broken ? at : opening;
        if (!mayBeEscaped(bytes, at)) {
          return closing;
        }
      } else if (!mayBeEscaped(bytes, at)) {
        if (bytes[at + 1] != '"') {
          return closing;
        }
        at++;
      }
    }
    return textGoesOn ? UNCLOSED : closing;
  }

  /**
   * A backslash may escape a quote, or be text before a closing or doubled one. So such a quote
   * closes its field only if no later one does.
   */
  private static boolean mayBeEscaped(byte[] bytes, int quote) {
    int before = quote - 1;
    return bytes[before] == '\\'
        || (bytes[before] == '"' && before > 0 && bytes[before - 1] == '\\');
  }

  private boolean endsField(byte[] bytes, int at, int to) {
    return at == to || bytes[at] == separatorStart || Lines.isBreak(bytes[at]);
  }

  /** The next line break or quote, or the end of the range. */
  private static int nextStop(byte[] bytes, int from, int to) {
    for (int at = from; at < to; at += Long.BYTES) {
      long word = SwarBytes.at(bytes, at, to);
      long stops = Lines.breaks(word) | SwarBytes.equal(word, '"');
      if (stops != 0) {
        return at + SwarBytes.first(stops);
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
