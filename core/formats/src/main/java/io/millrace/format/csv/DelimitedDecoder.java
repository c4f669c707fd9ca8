package io.millrace.format.csv;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import com.google.common.primitives.Longs;
import io.millrace.chunk.Header;
import io.millrace.columns.DecimalMark;
import io.millrace.columns.NumberText;
import io.millrace.event.BadEventException;
import io.millrace.event.Decoder;
import io.millrace.event.Event;
import io.millrace.event.Field;
import io.millrace.event.Slot;
import io.millrace.format.Lines;
import io.millrace.pipeline.Pipeline;
import io.millrace.pipeline.TimeField;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads CSV and TSV. An empty cell is null unless it is quoted, and a row of empty cells is no
 * event.
 */
final class DelimitedDecoder implements Decoder {
  private static final Pattern WHOLE = Pattern.compile("-?\\d+");
  private static final Pattern PLAIN_NUMBER =
      Pattern.compile("[-+]?(\\d++\\.?\\d*+|\\.\\d++)([eE][-+]?\\d++)?");

  private final Pipeline pipeline;
  private final DelimitedFormat format;
  private final RecordHeaders headers;
  private final byte[] input;
  private final @Nullable Header sharedHeader;
  private final Event event;
  private final Listener listener;
  private @Nullable Layout layout;

  /** A header, bound to the event's fields. */
  private record Layout(
      Header header,
      @Nullable Field[] fields,
      Set<String> notText,
      DelimitedBoundaries framing,
      RecordSplitter splitter) {}

  DelimitedDecoder(
      RecordHeaders headers,
      byte[] input,
      @Nullable Header sharedHeader,
      Event event,
      Listener listener) {
    this.headers = headers;
    pipeline = headers.pipeline();
    format = headers.format();
    this.input = input;
    this.event = event;
    this.listener = listener;
    boolean headerless = !format.hasHeader() && format.skipLines() == 0;
    this.sharedHeader = sharedHeader == null && headerless ? format.listedHeader() : sharedHeader;
  }

  @Override
  public void decode(int from, int to) {
    Header header = sharedHeader;
    int at = Lines.skipByteOrderMark(input, from, to);
    if (header == null) {
      Header.Found found = headers.read(input, from, to, listener);
      header = found.header();
      at = found.bodyStart();
      if (at == to) {
        return;
      }
    }
    Layout bound;
    try {
      bound = layoutOf(header);
    } catch (BadEventException e) {
      layout = null;
      listener.onReject(from, to, e);
      return;
    }
    int body = at;
    if (format.hasCommaDecimals(header)) {
      DecimalMark.withComma(() -> decodeRecords(bound, body, to));
    } else {
      decodeRecords(bound, body, to);
    }
  }

  private void decodeRecords(Layout bound, int from, int to) {
    int at = from;
    while (at < to) {
      at = Lines.after(input, decodeRecord(bound, at, to), to);
    }
  }

  /** Returns where the record ends. One with bad quotes is rejected by its first line alone. */
  private int decodeRecord(Layout bound, int start, int to) {
    int end = bound.framing.recordEnd(input, start, to);
    if (bound.framing.joinedLines()) {
      listener.onReject(start, end, quotesAreText("closes on a later line"));
      return end;
    }
    try {
      if (end == DelimitedBoundaries.UNCLOSED) {
        throw BadEventException.malformed(RecordSplitter.NEVER_CLOSED);
      }
      if (Lines.skipBlank(input, start, end) == end) {
        return end;
      }
      bound.splitter.split(start, end);
      if (bound.splitter.hasQuotes()
          && Lines.end(input, start, end) < end
          && swallowsRows(bound.header, start, end)) {
        throw BadEventException.malformed("a quote opens here, and the next row lies inside it");
      }
    } catch (BadEventException e) {
      end = Lines.end(input, start, to);
      listener.onReject(start, end, e);
      return end;
    }
    try {
      if (fill(bound)) {
        listener.onEvent(start, end);
      }
    } catch (BadEventException e) {
      listener.onReject(start, end, e);
    }
    return end;
  }

  private static BadEventException quotesAreText(String fault) {
    return BadEventException.malformed(
        "a quoted field "
            + fault
            + ", but quotes are text in TSV; to read them as in CSV, set \"quotedFields\": true");
  }

  /** Whether a record's second line is a whole row itself, with a time shaped like the first's. */
  private boolean swallowsRows(Header header, int start, int end) {
    int time = Iterables.indexOf(header.columns(), pipeline::isTime);
    List<String> shapes =
        new String(input, start, end - start, UTF_8)
            .lines()
            .limit(2)
            .map(Splitter.on(header.separator())::splitToList)
            .filter(cells -> time >= 0 && cells.size() >= header.columns().size())
            .map(cells -> cells.get(time).replaceAll("\\d", "0"))
            .toList();
    return shapes.size() == 2 && shapes.get(0).contains("0") && shapes.get(0).equals(shapes.get(1));
  }

  /** How many cells the row has, less the empty ones at its end. Throws if they are too many. */
  private static int usedCells(Layout bound) {
    int columns = bound.fields.length;
    int count = bound.splitter.cellCount();
    if (count > columns && bound.framing.quotedSeparator()) {
      throw quotesAreText("holds a separator");
    }
    while (count > 0 && bound.splitter.length(count - 1) == 0) {
      count--;
    }
    if (count > columns) {
      throw BadEventException.malformed(
          "the row has %d fields, but there are %d columns".formatted(count, columns));
    }
    return count;
  }

  /** Returns whether any cell has text. */
  private boolean fill(Layout bound) {
    @Nullable Field[] fields = bound.fields;
    RecordSplitter cells = bound.splitter;
    int count = usedCells(bound);
    event.clear();
    for (int cell = 0; cell < count; cell++) {
      Field field = fields[cell];
      if (field != null && cells.length(cell) > 0) {
        field.setText(cells.bytes(), cells.start(cell), cells.length(cell));
        if (bound.header.spaced() && cell > 0) {
          format.dropSpace(field, bound.header);
        }
        if (field.kind() == Field.Kind.TEXT && (cells.mayHaveLists() || format.parseNumbers())) {
          refine(field);
        }
      }
    }
    if (cells.hasQuotes()) {
      fillEmptyTexts(bound);
    }
    return count > 0;
  }

  /** As in Druid, {@code ""} is empty text. Where a number or time is due, it is just no value. */
  private static void fillEmptyTexts(Layout bound) {
    RecordSplitter cells = bound.splitter;
    for (int cell = 0; cell < Math.min(cells.cellCount(), bound.fields.length); cell++) {
      Field field = bound.fields[cell];
      if (field != null
          && cells.length(cell) == 0
          && cells.isQuoted(cell)
          && !bound.notText.contains(field.name())) {
        field.setText(cells.bytes(), 0, 0);
      }
    }
  }

  private void refine(Field field) {
    String text = field.text();
    if (text.contains(format.listSeparator())) {
      field.set(Splitter.on(format.listSeparator()).splitToStream(text).map(this::scalar).toList());
    } else if (format.parseNumbers()) {
      field.set(scalar(text));
    }
  }

  private Object scalar(String text) {
    if (!format.parseNumbers()) {
      return text;
    }
    // Any other spelling stays text, which a numeric column reads by the whole rule.
    if (!PLAIN_NUMBER.matcher(text).matches() || NumberText.isAmbiguous(text)) {
      return text;
    }
    Long whole = Longs.tryParse(text);
    if (whole != null || WHOLE.matcher(text).matches()) {
      return requireNonNullElse(whole, text);
    }
    double real = Double.parseDouble(text);
    return Double.isFinite(real) ? (Object) real : text;
  }

  private Layout layoutOf(Header header) {
    if (layout == null || !layout.header.equals(header)) {
      @Nullable Field[] fields = new Field[header.columns().size()];
      Set<Field> filled = new HashSet<>();
      for (int column = 0; column < fields.length; column++) {
        Slot slot = event.find(header.columns().get(column));
        Field field = slot == null ? null : slot.field;
        if (field != null && !filled.add(field)) {
          throw BadEventException.malformed(
              "the header has two columns named \"" + field.name() + "\"");
        }
        fields[column] = field;
      }
      layout =
          new Layout(
              header,
              fields,
              ImmutableSet.<String>builder()
                  .addAll(pipeline.columns().numericFields())
                  .addAll(pipeline.time().map(TimeField::name).stream().toList())
                  .build(),
              DelimitedBoundaries.of(pipeline, format, header),
              new RecordSplitter(input, header, format));
    }
    return layout;
  }
}
