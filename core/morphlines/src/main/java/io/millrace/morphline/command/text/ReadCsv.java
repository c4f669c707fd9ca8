package io.millrace.morphline.command.text;

import com.typesafe.config.Config;
import io.millrace.morphline.host.Choices;
import io.millrace.morphline.host.Site;
import java.io.IOException;
import java.util.List;
import org.kitesdk.morphline.api.Record;
import org.kitesdk.morphline.base.Configs;

/**
 * One record for each row, in Kite's dialect: a quote opens anywhere in a cell, and trimming
 * reaches inside quotes. No CSV library reads that.
 */
public final class ReadCsv extends RowReader {
  private enum TooLong {
    throwException,
    ignoreRecord
  }

  private final char separator;
  private final String quote;
  private final List<String> columns;
  private final boolean trim;
  private final boolean addEmptyStrings;
  private final int maxCharacters;
  private final TooLong onTooLong;

  public ReadCsv(Site site) {
    super(site);
    Configs parameters = getConfigs();
    Config config = getConfig();
    String written = parameters.getString(config, "separator", ",");
    if (written.length() != 1) {
      throw new IllegalArgumentException("separator must be one character only: " + written);
    }
    separator = written.charAt(0);
    quote = character("quoteChar");
    if (quote.equals(written)) {
      throw new IllegalArgumentException("quoteChar must not be the same as separator: " + quote);
    }
    columns = List.copyOf(parameters.getStringList(config, "columns"));
    trim = parameters.getBoolean(config, "trim", true);
    addEmptyStrings = parameters.getBoolean(config, "addEmptyStrings", true);
    maxCharacters = parameters.getInt(config, "maxCharactersPerRecord", 1_000_000);
    onTooLong = Choices.of(parameters, config, "onMaxCharactersPerRecord", TooLong.throwException);
    validateArguments();
  }

  @Override
  boolean readRow(Record input, String line, Lines following) throws IOException {
    if (line.length() > maxCharacters) {
      tooLong(input, line);
      return true;
    }
    if (line.trim().isEmpty() || isComment(line)) {
      return true;
    }
    Record record = offspring(input);
    return !split(input, line, following, record) || emit(record);
  }

  /** Returns false if the row was refused. */
  private boolean split(Record input, String line, Lines lines, Record record) throws IOException {
    int mark = quote.isEmpty() ? -1 : quote.charAt(0);
    int length = line.length();
    int column = 0;
    for (int start = 0; start <= length; column++) {
      boolean quoted = start < length && line.charAt(start) == mark;
      int end = quoted ? line.indexOf(mark, start + 1) + 1 : endOfPlainCell(line, start, mark);
      boolean simple = end == length || (end >= start && line.charAt(end) == separator);
      if (!simple || (quoted && end - start <= 2)) {
        return splitQuoted(input, line, start, column, lines, record);
      }
      put(record, column, quoted ? line.substring(start + 1, end - 1) : line.substring(start, end));
      start = end + 1;
    }
    return true;
  }

  private int endOfPlainCell(String line, int start, int mark) {
    int end = start;
    while (end < line.length() && line.charAt(end) != separator && line.charAt(end) != mark) {
      end++;
    }
    return end;
  }

  /** Reads the rest of a row with intricate quoting, taking more lines while one is open. */
  private boolean splitQuoted(
      Record input, String first, int from, int firstColumn, Lines lines, Record record)
      throws IOException {
    QuotedRow row = new QuotedRow(record, firstColumn);
    if (row.read(first, from)) {
      return true;
    }
    StringBuilder text = new StringBuilder(first);
    long characters = first.length();
    for (String line = lines.next(); line != null; line = lines.next()) {
      text.append('\n').append(line);
      characters += line.length();
      if (characters > maxCharacters) {
        tooLong(input, text.toString());
        return false;
      }
      if (row.read(line, 0)) {
        return true;
      }
    }
    reject(
        input,
        text.toString(),
        new IllegalStateException("unexpected end of file, unclosed quotation"));
    return false;
  }

  private void tooLong(Record input, String text) {
    if (onTooLong == TooLong.ignoreRecord) {
      flow.ignored();
    } else {
      reject(
          input,
          text,
          new IllegalArgumentException(
              "CSV record length is larger than the maximum of "
                  + maxCharacters
                  + " characters (maxCharactersPerRecord)"));
    }
  }

  private void put(Record record, int column, String cell) {
    String name = column < columns.size() ? columns.get(column) : "column" + column;
    String value = trim ? cell.trim() : cell;
    if (!name.isEmpty() && (addEmptyStrings || !value.isEmpty())) {
      record.put(name, value);
    }
  }

  private final class QuotedRow {
    private final Record record;
    private final StringBuilder cell = new StringBuilder(48);
    private int column;
    private boolean open;

    QuotedRow(Record record, int column) {
      this.record = record;
      this.column = column;
    }

    /** Returns whether the row ended with this line. */
    boolean read(String line, int from) {
      char mark = quote.charAt(0);
      int length = line.length();
      int at = from;
      while (at < length) {
        char next = line.charAt(at++);
        if (next == mark) {
          boolean doubled = at < length && line.charAt(at) == mark && (open || !cell.isEmpty());
          if (doubled) {
            cell.append(line.charAt(at++));
          } else {
            open = !open;
          }
        } else if (next == separator && !open) {
          endCell();
        } else {
          cell.append(next);
        }
      }
      if (open) {
        cell.append('\n');
      } else if (column > 0 || !cell.isEmpty()) {
        endCell();
      }
      return !open;
    }

    private void endCell() {
      put(record, column++, cell.toString());
      cell.setLength(0);
    }
  }
}
