package io.millrace.ingest;

import io.millrace.columns.Interval;
import io.millrace.columns.Json;
import io.millrace.columns.Rows;
import io.millrace.format.BadEventException;
import io.millrace.format.Chunk;
import io.millrace.format.Decoder;
import io.millrace.format.Decoders;
import io.millrace.format.Event;
import io.millrace.format.Framing;
import io.millrace.format.Header;
import io.millrace.format.Lines;
import io.millrace.format.Provenance;
import io.millrace.format.Records;
import io.millrace.pipeline.Format;
import io.millrace.pipeline.Limits;
import io.millrace.pipeline.Pipeline;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.IntFunction;
import java.util.function.IntUnaryOperator;

/** Turns batches of a pipeline's input into blocks. It holds no rows between calls. */
public final class Ingester {
  /** Events are ordered by their input, and below these bits by their place in it. */
  private static final int PLACE_BITS = 44;

  /** Takes rows that all belong to one segment interval. */
  public interface Sink {
    void accept(Interval interval, Rows rows);
  }

  private final Pipeline pipeline;

  private final Decoders decoders;
  private final Intake intake;

  public Ingester(Pipeline pipeline) {
    this.pipeline = pipeline;
    Event event = Event.of(pipeline);
    decoders = new Decoders(pipeline, pipeline.format().payload(), event);
    intake = new Intake(pipeline, event);
  }

  /** Reads part of an input, which is the job's {@code ordinal}th. */
  public Outcome ingest(String input, int ordinal, Chunk chunk, Sink sink) {
    Chunk.Place place = chunk.place();
    byte[] bytes = chunk.bytes();
    String name = place.member() == null ? input : input + "!" + place.member().name();
    Header header = place.header();
    IntFunction<Provenance> atLine =
        lines -> new Provenance(name + ":" + (place.line() + lines), header, place.framing(), null);
    if (place.content() != Chunk.Content.EVENTS) {
      return oversized(chunk, atLine.apply(0));
    }
    long member = place.member() == null ? 0 : place.member().index();
    intake.start(sink, ((ordinal + member) << PLACE_BITS) + place.offset());
    if (place.framing() instanceof Framing.Rejected) {
      replay(bytes);
    } else if (place.framing() != null) {
      Decoder decoder = decoders.open(bytes, null, place.framing(), intake);
      intake.locateBy(position -> atLine.apply((int) intake.read() - 1));
      Records.forEach(bytes, (from, to) -> intake.decodeRecord(decoder, from, to, null));
    } else {
      IntUnaryOperator lines = Lines.counter(bytes);
      intake.locateBy(position -> atLine.apply(lines.applyAsInt(position)));
      decoders.open(bytes, header, null, intake).decode(0, bytes.length);
    }
    return intake.finish();
  }

  /** Reads Kafka records. One that holds no event counts as filtered. */
  public Outcome ingest(Polled records, Sink sink) {
    intake.start(sink, records.offset(0));
    int[] current = {0};
    intake.locateBy(position -> provenance(records, current[0], position));
    Decoder decoder = null;
    for (int record = 0; record < records.count(); record++) {
      current[0] = record;
      if (decoder == null
          || !Objects.equals(records.framing(record), records.framing(record - 1))) {
        decoder = decoders.open(records.bytes(), null, records.framing(record), intake);
      }
      intake.object(records.objection(record));
      intake.decodeRecord(
          decoder, records.start(record), records.start(record + 1), records.envelope(record));
    }
    return intake.finish();
  }

  /** A row under the top of its record needs the header there to be read again. */
  private Provenance provenance(Polled records, int record, int position) {
    Framing framing = records.framing(record);
    Header header =
        position > records.start(record)
                && !(framing instanceof Framing.JsonText)
                && Decoders.formatOf(pipeline.format().payload(), framing)
                    instanceof Format.Delimited format
                && (format.hasHeader() || format.skipLines() > 0)
            ? Header.atTop(
                pipeline, format, records.bytes(), records.start(record), records.start(record + 1))
            : null;
    return new Provenance(records.origin(record), header, framing, records.envelope(record));
  }

  private void replay(byte[] bytes) {
    IntArrayList bounds = new IntArrayList();
    Records.forEach(bytes, (from, to) -> bounds.addAll(IntArrayList.of(from, to)));
    Provenance previous = null;
    Decoder decoder = null;
    for (int i = 0; i < bounds.size(); i += 4) {
      Provenance known =
          Json.read(
              Arrays.copyOfRange(bytes, bounds.getInt(i), bounds.getInt(i + 1)), Provenance.class);
      if (decoder == null
          || previous == null
          || !Objects.equals(known.header(), previous.header())
          || !Objects.equals(known.framing(), previous.framing())) {
        decoder = decoders.open(bytes, Header.again(pipeline, known), known.framing(), intake);
      }
      previous = known;
      intake.locateBy(position -> known);
      intake.decodeAgain(decoder, bounds.getInt(i + 2), bounds.getInt(i + 3), known.envelope());
    }
  }

  private static Outcome oversized(Chunk chunk, Provenance provenance) {
    int events = chunk.place().content() == Chunk.Content.OVERSIZED_EVENT ? 1 : 0;
    BadEventException cause = new BadEventException(BadEventException.Kind.LIMIT, Limits.OVERSIZED);
    return new Outcome(
        events,
        0,
        events,
        List.of(new Outcome.Rejection(0, chunk.bytes().length, cause, provenance, false)),
        List.of(),
        null);
  }
}
