package io.millrace.format.csv;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Utf8;
import de.siegmar.fastcsv.reader.CsvCallbackHandler;
import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.FieldMismatchStrategy;
import de.siegmar.fastcsv.reader.RecordType;
import io.millrace.chunk.Header;
import io.millrace.event.BadEventException;
import io.millrace.format.SwarBytes;
import java.io.Reader;
import java.util.Arrays;
import java.util.Iterator;
import java.util.NoSuchElementException;
import org.jspecify.annotations.Nullable;

/**
 * Splits one record after another into cells. Those of a record with no quotes stay where they are.
 *
 * <p>A single FastCSV reader takes the other records, and sees each byte as one character. No byte
 * of a UTF-8 sequence can be taken for a quote or separator, so the cells come out as UTF-8 without
 * having been decoded.
 */
public final class RecordSplitter extends CsvCallbackHandler<RecordSplitter> {
  static final String NEVER_CLOSED = "a quoted field is never closed";
  static final String TEXT_AFTER_QUOTE = "a quoted field has more text after its closing quote";

  /** No byte becomes this character. */
  private static final char NO_QUOTE = '\uFFFF';

  private final byte[] input;
  private final byte listMarker;
  private final byte[] separator;
  private final CsvReader.CsvReaderBuilder settings;
  private @Nullable Iterator<RecordSplitter> records;
  private int unread;
  private int recordEnd;
  private boolean starved;

  private byte[] unquoted = {};

  /** The input, or {@link #unquoted}. */
  private byte[] cells;

  /** A byte lies between each cell and the next, as in the input. */
  private int[] cellStarts = new int[32];

  private boolean[] quotedCells = new boolean[32];
  private int cellCount;
  private boolean isAscii;
  private boolean mayHaveLists;
  private boolean hasQuotes;

  public RecordSplitter(byte[] input, Header header, DelimitedFormat format) {
    this.input = input;
    cells = input;
    separator = header.separator().getBytes(UTF_8);
    listMarker = format.listSeparator().getBytes(UTF_8)[0];
    settings =
        CsvReader.builder()
            .fieldSeparator(new String(separator, ISO_8859_1))
            .quoteCharacter(format.hasQuoting(header) ? '"' : NO_QUOTE)
            .skipEmptyLines(false)
            .extraFieldStrategy(FieldMismatchStrategy.IGNORE)
            .missingFieldStrategy(FieldMismatchStrategy.IGNORE);
  }

  /** Splits exactly one record, or throws {@link BadEventException}. */
  public void split(int from, int to) {
    if (!splitInPlace(from, to)) {
      unquote(from, to);
    }
    if (!isAscii && !Utf8.isWellFormed(input, from, to - from)) {
      throw BadEventException.malformed("the row is not UTF-8 text; save the file as UTF-8");
    }
  }

  public int cellCount() {
    return cellCount;
  }

  /** Whether any cell has the first byte of the list separator. */
  boolean mayHaveLists() {
    return mayHaveLists;
  }

  boolean hasQuotes() {
    return hasQuotes;
  }

  public boolean isQuoted(int cell) {
    return hasQuotes && quotedCells[cell];
  }

  public byte[] bytes() {
    return cells;
  }

  public int start(int cell) {
    return cellStarts[cell];
  }

  public int length(int cell) {
    return cellStarts[cell + 1] - cellStarts[cell] - 1;
  }

  @Override
  protected void beginRecord(long line) {
    cellCount = 0;
    cellStarts[0] = 0;
  }

  @Override
  protected void addField(char[] buffer, int offset, int length, boolean quoted) {
    int at = cellStarts[cellCount];
    for (int i = 0; i < length; i++) {
      unquoted[at + i] = (byte) buffer[offset + i];
    }
    hasQuotes |= quoted;
    quotedCells[cellCount] = quoted;
    endCell(at + length);
  }

  @Override
  protected RecordSplitter buildRecord() {
    return this;
  }

  @Override
  protected RecordType getRecordType() {
    return RecordType.DATA;
  }

  @Override
  protected int getFieldCount() {
    return cellCount;
  }

  @Override
  protected void setComment(char[] buffer, int offset, int length) {
    throw new IllegalStateException("comments are not enabled");
  }

  @Override
  protected void setEmpty() {
    cellCount = 0;
  }

  /** Looks at every byte of the record, and returns whether that was all that it needs. */
  private boolean splitInPlace(int from, int to) {
    cells = input;
    cellCount = 0;
    cellStarts[0] = from;
    hasQuotes = false;
    long seen = 0;
    long quotes = 0;
    long lists = 0;
    for (int at = from; at < to; at += Long.BYTES) {
      long word = SwarBytes.at(input, at, to);
      seen |= word;
      quotes |= SwarBytes.equal(word, '"');
      lists |= SwarBytes.equal(word, listMarker);
      for (long ends = SwarBytes.equal(word, separator[0]); ends != 0; ends &= ends - 1) {
        endCell(at + SwarBytes.first(ends));
      }
    }
    endCell(to);
    isAscii = (seen & SwarBytes.HIGH_BITS) == 0;
    mayHaveLists = lists != 0;
    return quotes == 0 && separator.length == 1 && separator[0] != SwarBytes.FILLER;
  }

  private void endCell(int end) {
    if (cellCount + 2 == cellStarts.length) {
      cellStarts = Arrays.copyOf(cellStarts, 2 * cellStarts.length);
      quotedCells = Arrays.copyOf(quotedCells, cellStarts.length);
    }
    cellStarts[++cellCount] = end + 1;
  }

  private void unquote(int from, int to) {
    unread = from;
    recordEnd = to;
    starved = false;
    if (unquoted.length < to - from + Long.BYTES) {
      unquoted = new byte[2 * (to - from) + Long.BYTES];
    }
    cells = unquoted;
    if (records == null) {
      records = settings.build(this, new CurrentRecord()).iterator();
    }
    boolean refused = false;
    try {
      records.next();
    } catch (CsvParseException | NoSuchElementException e) {
      refused = true;
    }
    if (refused || starved || unread <= recordEnd) {
      records = null;
      throw BadEventException.malformed(starved ? NEVER_CLOSED : TEXT_AFTER_QUOTE);
    }
  }

  /** The record and a line break. Asking for more means that a quote was left open. */
  private final class CurrentRecord extends Reader {
    @Override
    public int read(char[] buffer, int offset, int room) {
      if (unread > recordEnd) {
        starved = true;
        return -1;
      }
      int count = Math.min(room, recordEnd - unread);
      for (int i = 0; i < count; i++) {
        buffer[offset + i] = (char) (input[unread + i] & 0xFF);
      }
      if (count < room) {
        buffer[offset + count++] = '\n';
      }
      unread += count;
      return count;
    }

    @Override
    public void close() {}
  }
}
