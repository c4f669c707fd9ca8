package io.millrace.format.csv;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.collect.Iterables;
import io.millrace.chunk.Header;
import io.millrace.event.BadEventException;
import io.millrace.event.Decoder;
import io.millrace.format.Lines;
import io.millrace.pipeline.Pipeline;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Finds the header of a stream's record. A spec that was written for files may expect one that the
 * producer never sends, so a line that may be an event is rejected and not passed over.
 *
 * @param readsAnyName whether columns that the spec does not name are read too
 */
public record RecordHeaders(Pipeline pipeline, DelimitedFormat format, boolean readsAnyName) {
  /** A number, a date or a time, but not a name such as {@code pm2.5}. */
  private static final Pattern VALUE = Pattern.compile("^\\W*\\d|\\d\\W\\d\\d");

  /** Rejects what it must, and returns the header and where the rows that are left start. */
  public Header.Found read(byte[] input, int from, int to, Decoder.Listener listener) {
    Header.Found found = HeaderFinder.find(pipeline, format, input, from, to);
    if (!format.hasHeader() && format.skipLines() == 0) {
      return found;
    }
    Header header = found.header();
    int firstRow = Lines.skipBlank(input, found.bodyStart(), to);
    List<String> row = cells(header, input, Lines.lastStart(input, from, firstRow), to);
    boolean headed = firstRow < to && (!format.hasHeader() || isHeader(header, row));
    DelimitedBoundaries framing = DelimitedBoundaries.of(pipeline, format, header);
    int at = Lines.skipByteOrderMark(input, from, to);
    for (int last = headed ? found.start() : to; at < last; ) {
      int end = framing.recordEnd(input, at, last);
      end = end == DelimitedBoundaries.UNCLOSED ? Lines.end(input, at, last) : end;
      if (Lines.skipBlank(input, at, end) < end
          && (!headed || isRow(header, cells(header, input, at, end), row.size()))) {
        listener.onReject(at, end, BadEventException.malformed(reason(headed, firstRow < to)));
      }
      at = Lines.after(input, end, last);
    }
    return headed ? found : new Header.Found(header, to, to);
  }

  /** Whether the spec could read anything under these names. */
  static boolean canName(List<String> names, Set<String> wanted, boolean readsAnyName) {
    return names.stream().anyMatch(wanted::contains) || (readsAnyName && !hasValue(names));
  }

  private boolean isHeader(Header header, List<String> firstRow) {
    Set<String> wanted = pipeline.inputFields();
    return hasTime(header, firstRow)
        || (canName(header.columns(), wanted, readsAnyName)
            && !hasValue(
                header.columns().stream().filter(name -> !wanted.contains(name)).toList()));
  }

  private boolean isRow(Header header, List<String> cells, int width) {
    return header.columns().stream().anyMatch(pipeline::isTime)
        ? cells.size() >= Math.min(2, width) && hasTime(header, cells)
        : cells.size() >= width && hasValue(cells);
  }

  private boolean hasTime(Header header, List<String> cells) {
    int time = Iterables.indexOf(header.columns(), pipeline::isTime);
    return time >= 0
        && time < cells.size()
        && CharMatcher.inRange('0', '9').matchesAnyOf(cells.get(time));
  }

  private static boolean hasValue(List<String> cells) {
    return cells.stream().anyMatch(cell -> VALUE.matcher(cell).find());
  }

  private static List<String> cells(Header header, byte[] input, int from, int to) {
    String line = new String(input, from, Lines.end(input, from, to) - from, UTF_8);
    return line.indexOf('"') < 0
        ? Splitter.on(header.separator()).splitToList(line)
        : HeaderFinder.split(line, header.separator());
  }

  private String reason(boolean headed, boolean hasRows) {
    String cause =
        headed
            ? "this line stands above the record's rows, but looks like one"
            : hasRows
                ? "the record does not start with a header"
                : "the record has no row under what would be its header";
    return cause
        + (format.hasHeader()
            ? "; if records have no header, list the columns instead of findColumnsFromHeader"
            : "; if records have no header, do not skip their first lines");
  }
}
