package io.millrace.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.pipeline.Cast;
import io.millrace.pipeline.Format;
import io.millrace.pipeline.Pipeline;
import io.millrace.pipeline.RowEdit;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads a row as a list of values, edits them, and only then gives them their names. */
final class PositionalDecoder implements Decoder, Decoder.Listener {
  private final Pipeline pipeline;
  private final Format.Positional format;
  private final byte[] input;
  private final @Nullable Header sharedHeader;
  private final @Nullable Framing framing;
  private final Event event;
  private final Listener listener;
  private @Nullable RecordSplitter cells;
  private List<String> sourceNames = List.of();

  PositionalDecoder(
      Pipeline pipeline,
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
    format = (Format.Positional) pipeline.format();
    sharedHeader = header;
  }

  @Override
  public void decode(int from, int to) {
    if (framing instanceof Framing.TypedRows rows) {
      sourceNames = rows.columns();
      offer(from, to);
    } else if (format.payload() instanceof Format.Delimited text) {
      Header header =
          sharedHeader != null ? sharedHeader : Header.atTop(pipeline, text, input, from, to);
      sourceNames = header.columns();
      cells = new RecordSplitter(input, header, text);
      new LineCutter(pipeline, text, input, sharedHeader != null, this).decode(from, to);
    } else {
      onReject(from, to, BadEventException.malformed("these bytes are not a row of the reader"));
    }
  }

  @Override
  public void onEvent(int from, int to) {
    @Nullable Object[] values =
        cells == null ? RowDecoder.cells(input, from, sourceNames.size()) : pick(cells, from, to);
    if (!edit(values)) {
      listener.onDropped(1);
      return;
    }
    List<String> names =
        format.names().isEmpty() && pipeline.sink() == null ? sourceNames : format.names();
    if (names.size() != values.length && (!names.isEmpty() || pipeline.sink() == null)) {
      throw BadEventException.malformed(
          "the row has %d values, and the writer %d columns"
              .formatted(values.length, names.size()));
    }
    if (pipeline.sink() != null) {
      listener.onRow(from, to, new Row.Put(names, values));
      return;
    }
    event.clear();
    for (int i = 0; i < values.length; i++) {
      event.put(names.get(i), values[i]);
    }
    listener.onEvent(from, to);
  }

  @Override
  public void onReject(int from, int to, BadEventException reason) {
    listener.onReject(from, to, reason);
  }

  private @Nullable Object[] pick(RecordSplitter row, int from, int to) {
    row.split(from, to);
    List<Format.Pick> picks = format.picks();
    @Nullable Object[] values = new Object[picks.isEmpty() ? row.cellCount() : picks.size()];
    for (int i = 0; i < values.length; i++) {
      values[i] = picks.isEmpty() ? cell(row, i, Cast.TEXT) : picked(row, picks.get(i));
    }
    return values;
  }

  private @Nullable Object picked(RecordSplitter row, Format.Pick pick) {
    if (pick.constant() != null) {
      return pick.constant();
    }
    int index = pick.name() == null ? pick.index() : sourceNames.indexOf(pick.name());
    if (index < 0 || index >= row.cellCount()) {
      throw BadEventException.malformed(
          index < 0
              ? "the header has no column \"" + pick.name() + "\""
              : "the row has %d fields, and so no index %d".formatted(row.cellCount(), index));
    }
    return cell(row, index, pick.cast());
  }

  private @Nullable Object cell(RecordSplitter row, int index, Cast cast) {
    String text = new String(row.bytes(), row.start(index), row.length(index), UTF_8);
    if (text.equals(format.nullText()) || (text.isEmpty() && cast.type() != Cast.Type.STRING)) {
      return null;
    }
    try {
      return cast.read(text);
    } catch (IllegalArgumentException e) {
      throw new BadEventException(
          BadEventException.Kind.VALUE, "index " + index + ": " + e.getMessage());
    }
  }

  /** Returns whether the row is kept. */
  private boolean edit(@Nullable Object[] values) {
    for (RowEdit edit : format.edits()) {
      try {
        if (edit.column() >= values.length) {
          throw new IllegalArgumentException("the row has " + values.length + " values");
        }
        if (edit.drops(values[edit.column()])) {
          return false;
        }
        values[edit.column()] = edit.apply(values[edit.column()]);
      } catch (IllegalArgumentException | ArithmeticException e) {
        throw new BadEventException(
            BadEventException.Kind.TRANSFORM,
            "cannot transform column " + edit.column() + ": " + e.getMessage());
      }
    }
    return true;
  }
}
