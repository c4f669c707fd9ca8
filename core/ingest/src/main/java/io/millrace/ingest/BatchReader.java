package io.millrace.ingest;

import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.RangeSet;
import io.millrace.chunk.Chunk;
import io.millrace.chunk.Framing;
import io.millrace.chunk.Header;
import io.millrace.chunk.Provenance;
import io.millrace.chunk.Records;
import io.millrace.columns.Interval;
import io.millrace.columns.Json;
import io.millrace.event.Decoder;
import io.millrace.event.Event;
import io.millrace.format.Lines;
import io.millrace.format.csv.DelimitedFormat;
import io.millrace.format.csv.HeaderFinder;
import io.millrace.format.morphline.MorphlineStep;
import io.millrace.morphline.Morphline;
import io.millrace.pipeline.MorphlineSpec;
import io.millrace.pipeline.Pipeline;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.io.Closeable;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * Decodes a batch of input into an {@link EventProcessor}, through the pipeline's morphline if it
 * has one.
 */
final class BatchReader implements Closeable {
  /** Events are ordered by their input, and below these bits by their place in it. */
  private static final int PLACE_BITS = 44;

  private final Pipeline pipeline;
  private final EventProcessor intake;
  private final FramedDecoders decoders;
  private final @Nullable MorphlineStep morphline;
  private final Decoder.Listener listener;

  BatchReader(
      Pipeline pipeline, EventProcessor intake, Function<MorphlineSpec, Morphline> compiler) {
    this.pipeline = pipeline;
    this.intake = intake;
    MorphlineSpec script = pipeline.transforms().morphline();
    Event decoded = script == null ? intake.event : pipeline.newInputEvent();
    decoders = new FramedDecoders(pipeline, decoded);
    morphline =
        script == null
            ? null
            : new MorphlineStep(
                pipeline, () -> compiler.apply(script), decoded, intake.event, intake);
    listener = morphline == null ? intake : morphline;
  }

  void read(String input, int ordinal, Chunk chunk) {
    Chunk.Place place = chunk.place();
    byte[] bytes = chunk.bytes();
    String name = place.member() == null ? input : input + "!" + place.member().name();
    IntFunction<Provenance> atLine =
        lines ->
            new Provenance(
                name + ":" + (place.line() + lines), place.header(), place.framing(), null);
    long member = place.member() == null ? 0 : place.member().index();
    long first = ((ordinal + member) << PLACE_BITS) + place.offset();
    if (place.content() != Chunk.Content.EVENTS) {
      intake.start(bytes, first, (record, position) -> atLine.apply(0));
      intake.rejectOversized(place.content() == Chunk.Content.OVERSIZED_EVENT);
    } else if (place.framing() instanceof Framing.Rejected rejected) {
      replay(bytes, first, rejected);
    } else if (place.framing() != null) {
      read(
          bytes,
          first,
          (record, position) -> atLine.apply(record),
          () -> {
            Decoder decoder = decoders.open(bytes, null, place.framing(), listener);
            Records.forEach(bytes, (from, to) -> intake.decodeRecord(decoder, from, to, null));
          });
    } else {
      IntUnaryOperator lines = Lines.counter(bytes);
      read(
          bytes,
          first,
          (record, position) -> atLine.apply(lines.applyAsInt(position)),
          () -> decoders.open(bytes, place.header(), null, listener).decode(0, bytes.length));
    }
  }

  void read(PolledRecords records) {
    read(
        records.bytes(),
        records.offset(0),
        (record, position) -> provenance(records, record, position),
        () -> {
          Decoder decoder = null;
          for (int record = 0; record < records.count(); record++) {
            if (decoder == null
                || !Objects.equals(records.framing(record), records.framing(record - 1))) {
              decoder = decoders.open(records.bytes(), null, records.framing(record), listener);
            }
            intake.object(records.objection(record));
            intake.decodeRecord(
                decoder,
                records.start(record),
                records.start(record + 1),
                records.envelope(record));
          }
        });
  }

  @Override
  public void close() throws IOException {
    IOUtils.close(morphline);
  }

  private void read(
      byte[] bytes, long firstPosition, EventProcessor.Locator locator, Runnable decoding) {
    intake.start(bytes, firstPosition, locator);
    if (morphline != null) {
      morphline.begin(bytes);
    }
    decoding.run();
    if (morphline != null) {
      morphline.commit();
    }
  }

  /** A row under the top of its record needs the header there to be read again. */
  private Provenance provenance(PolledRecords records, int record, int position) {
    Framing framing = records.framing(record);
    DelimitedFormat format = DelimitedFormat.of(pipeline, framing).orElse(null);
    Header header =
        position > records.start(record)
                && !(framing instanceof Framing.JsonText)
                && format != null
                && (format.hasHeader() || format.skipLines() > 0)
            ? HeaderFinder.atTop(
                pipeline, format, records.bytes(), records.start(record), records.start(record + 1))
            : null;
    return new Provenance(records.origin(record), header, framing, records.envelope(record));
  }

  private void replay(byte[] bytes, long firstPosition, Framing.Rejected rejected) {
    RangeSet<Long> barred = Interval.union(requireNonNullElse(rejected.barred(), List.of()));
    IntArrayList bounds = new IntArrayList();
    Records.forEach(bytes, (from, to) -> bounds.addAll(IntArrayList.of(from, to)));
    List<Provenance> origins =
        IntStream.range(0, bounds.size() / 4)
            .mapToObj(
                i ->
                    Json.read(
                        Arrays.copyOfRange(bytes, bounds.getInt(4 * i), bounds.getInt(4 * i + 1)),
                        Provenance.class))
            .toList();
    read(
        bytes,
        firstPosition,
        (record, position) -> origins.get(record),
        () -> {
          intake.object(rejected.objection());
          Decoder decoder = null;
          for (int i = 0; i < origins.size(); i++) {
            Provenance known = origins.get(i);
            if (decoder == null
                || !Objects.equals(known.header(), origins.get(i - 1).header())
                || !Objects.equals(known.framing(), origins.get(i - 1).framing())) {
              decoder =
                  decoders.open(
                      bytes, HeaderFinder.again(pipeline, known), known.framing(), listener);
            }
            intake.decodeAgain(
                decoder,
                bounds.getInt(4 * i + 2),
                bounds.getInt(4 * i + 3),
                known.envelope(),
                barred);
          }
        });
  }
}
