package io.millrace.format.positional;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.chunk.Framing;
import io.millrace.chunk.Header;
import io.millrace.druid.expression.TimedRegex;
import io.millrace.event.BadEventException;
import io.millrace.event.Decoder;
import io.millrace.event.Event;
import io.millrace.event.Field;
import io.millrace.event.Row;
import io.millrace.format.Lines;
import io.millrace.format.RowDecoder;
import io.millrace.format.csv.CommaDecimals;
import io.millrace.format.csv.DelimitedFormat;
import io.millrace.format.csv.HeaderFinder;
import io.millrace.format.csv.LineCutter;
import io.millrace.format.csv.RecordHeaders;
import io.millrace.format.csv.RecordSplitter;
import io.millrace.pipeline.Cast;
import io.millrace.pipeline.Pipeline;
import io.millrace.pipeline.Sink;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads a row as a list of values, edits them, and only then gives them their names. */
final class PositionalDecoder implements Decoder, Decoder.Listener {
  private final Pipeline pipeline;
  private final PositionalFormat format;
  private final byte[] input;
  private final ByteBuffer typedInput;
  private final @Nullable Header sharedHeader;
  private final @Nullable Framing framing;
  private final Event event;
  private final Listener listener;
  private final byte @Nullable [] nullText;
  private final @Nullable LineWriter lines;
  private @Nullable Text text;
  private List<String> sourceNames = List.of();
  private Field[] values = {};
  private int count;

  /** The input, if it is text, and the index of each pick in it. */
  private record Text(DelimitedFormat format, Header header, RecordSplitter cells, int[] picked) {}

  PositionalDecoder(
      Pipeline pipeline,
      PositionalFormat format,
      byte[] input,
      @Nullable Header header,
      @Nullable Framing framing,
      Event event,
      Listener listener) {
    this.pipeline = pipeline;
    this.input = input;
    this.framing = framing;
    this.event = event;
    this.listener = listener;
    typedInput = ByteBuffer.wrap(input);
    this.format = format;
    sharedHeader = header;
    nullText = format.nullText() == null ? null : format.nullText().getBytes(UTF_8);
    lines = pipeline.destination() instanceof Sink.Text text ? new LineWriter(text.style()) : null;
  }

  @Override
  public void decode(int from, int to) {
    if (framing instanceof Framing.TypedRows rows) {
      sourceNames = rows.columns();
      offer(from, to);
    } else if (format.payload() instanceof DelimitedFormat delimited) {
      Header header =
          sharedHeader != null
              ? sharedHeader
              : HeaderFinder.atTop(pipeline, delimited, input, from, to);
      sourceNames = header.columns();
      text =
          new Text(
              delimited,
              header,
              new RecordSplitter(input, header, delimited),
              format.picks().stream()
                  .mapToInt(
                      pick -> pick.name() == null ? pick.index() : sourceNames.indexOf(pick.name()))
                  .toArray());
      new LineCutter(
              new RecordHeaders(pipeline, delimited.separatedBy(header.separator()), false),
              format.blanks().keepsEmptyLines(),
              input,
              sharedHeader != null,
              this)
          .decode(from, to);
    } else {
      onReject(from, to, BadEventException.malformed("these bytes are not a row of the reader"));
    }
  }

  @Override
  public void onEvent(int from, int to) {
    if (text == null) {
      readTyped(from);
    } else if (sourceNames.size() > 1
        && !format.blanks().keepsEmptyLines()
        && Lines.skipBlank(input, from, to) == to) {
      return;
    } else {
      readText(text, from, to);
    }
    if (!format.edits().isEmpty() && !edit()) {
      listener.onDropped(1);
    } else if (lines != null) {
      listener.onRow(from, to, lines.write(values, count));
    } else {
      passByName(from, to);
    }
  }

  @Override
  public void onReject(int from, int to, BadEventException reason) {
    listener.onReject(from, to, reason);
  }

  private void passByName(int from, int to) {
    List<String> names =
        format.names().isEmpty() && !pipeline.hasSink() ? sourceNames : format.names();
    if (names.size() != count && (!names.isEmpty() || !pipeline.hasSink())) {
      throw BadEventException.malformed(
          "the row has %d values, and the writer %d columns".formatted(count, names.size()));
    }
    if (pipeline.hasSink()) {
      @Nullable Object[] row = new Object[count];
      Arrays.setAll(row, i -> values[i].value());
      listener.onRow(from, to, new Row.Put(names, row));
      return;
    }
    event.clear();
    for (int i = 0; i < count; i++) {
      event.put(names.get(i), values[i].value());
    }
    listener.onEvent(from, to);
  }

  private void setCount(int width) {
    count = width;
    if (values.length < width) {
      values = new Field[2 * width];
      Arrays.setAll(values, i -> new Field("index " + i));
    }
  }

  private void readTyped(int from) {
    setCount(sourceNames.size());
    typedInput.position(from);
    for (int i = 0; i < count; i++) {
      RowDecoder.read(typedInput, values[i]);
    }
  }

  private void readText(Text row, int from, int to) {
    row.cells.split(from, to);
    List<PositionalFormat.Pick> picks = format.picks();
    setCount(picks.isEmpty() ? row.cells.cellCount() : picks.size());
    for (int i = 0; i < count; i++) {
      if (picks.isEmpty()) {
        readCell(row, i, Cast.TEXT, values[i]);
      } else {
        pick(row, picks.get(i), row.picked[i], values[i]);
      }
    }
  }

  private void pick(Text row, PositionalFormat.Pick pick, int index, Field value) {
    if (pick.constant() != null) {
      value.set(pick.constant());
      return;
    }
    if (index < 0 || index >= row.cells.cellCount()) {
      throw BadEventException.malformed(
          index < 0
              ? "the header has no column \"" + pick.name() + "\""
              : "the row has %d fields, and so no index %d"
                  .formatted(row.cells.cellCount(), index));
    }
    readCell(row, index, pick.cast(), value);
  }

  private void readCell(Text row, int index, Cast cast, Field value) {
    int start = row.cells.start(index);
    int end = start + row.cells.length(index);
    if (format.blanks().trims() && !row.cells.isQuoted(index)) {
      byte[] cell = row.cells.bytes();
      start = Lines.skipBlank(cell, start, end);
      while (end > start && (cell[end - 1] == ' ' || cell[end - 1] == '\t')) {
        end--;
      }
      if (start < end && cell[start] == '"' && row.format.quoted()) {
        throw BadEventException.malformed(
            "a space stands before the opening quote at index " + index);
      }
    }
    readCell(row, index, start, end, cast, value);
  }

  private void readCell(Text row, int index, int start, int end, Cast cast, Field value) {
    boolean isText = cast.type() == Cast.Type.STRING;
    if ((start == end && !isText)
        || (nullText != null
            && Arrays.equals(row.cells.bytes(), start, end, nullText, 0, nullText.length))) {
      value.setNull();
      return;
    }
    value.setText(row.cells.bytes(), start, end - start);
    if (row.header.spaced() && index > 0) {
      row.format.dropSpace(value, row.header);
    }
    if (!isText && value.kind() == Field.Kind.TEXT) {
      if (cast.isNumber() && row.format.hasCommaDecimals(row.header)) {
        CommaDecimals.respell(value);
      }
      try {
        value.set(cast.read(value.text()));
      } catch (IllegalArgumentException e) {
        throw new BadEventException(
            BadEventException.Kind.VALUE, "index " + index + ": " + e.getMessage());
      }
    }
  }

  /** Returns whether the row is kept. */
  private boolean edit() {
    for (RowEdit edit : format.edits()) {
      try {
        if (edit.column() >= count) {
          throw new IllegalArgumentException("the row has " + count + " values");
        }
        Field value = values[edit.column()];
        if (edit.drops(value.value())) {
          return false;
        }
        value.set(edit.apply(value.value()));
      } catch (IllegalArgumentException | ArithmeticException | TimedRegex.TimeoutException e) {
        throw new BadEventException(
            BadEventException.Kind.TRANSFORM,
            "cannot transform column " + edit.column() + ": " + e.getMessage());
      }
    }
    return true;
  }
}
