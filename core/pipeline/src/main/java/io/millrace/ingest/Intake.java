package io.millrace.ingest;

import io.millrace.columns.Schema;
import io.millrace.druid.TimedRegex;
import io.millrace.format.BadEventException;
import io.millrace.format.Decoder;
import io.millrace.format.Envelope;
import io.millrace.format.EnvelopeReader;
import io.millrace.format.Event;
import io.millrace.format.Provenance;
import io.millrace.pipeline.Format;
import io.millrace.pipeline.Lateness;
import io.millrace.pipeline.Limits;
import io.millrace.pipeline.Pipeline;
import io.millrace.pipeline.Spelling;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Takes the decoded events of one batch after another into blocks, and counts what becomes of them.
 */
final class Intake implements Decoder.Listener {
  private final Pipeline pipeline;
  private final Event event;
  private final TransformedEvent transformed;
  private final NulledValues nulled = new NulledValues();
  private final ColumnInputs columns;
  private final @Nullable EnvelopeReader envelopes;
  private final @Nullable LatenessCheck lateness;
  private final int maxEventBytes;

  /** The listed columns that no batch so far has had a value for. */
  private final Set<String> unvalued = new LinkedHashSet<>();

  private final List<Outcome.Rejection> rejections = new ArrayList<>();
  private Ingester.Sink sink = (interval, rows) -> {};
  private IntFunction<Provenance> provenance = position -> new Provenance("", null, null, null);
  private BlockBuilder block;
  private @Nullable Envelope envelope;
  private @Nullable String objection;
  private long firstPosition;
  private long read;
  private long filtered;

  Intake(Pipeline pipeline, Event event) {
    this.pipeline = pipeline;
    this.event = event;
    transformed = new TransformedEvent(pipeline, event);
    columns = new ColumnInputs(pipeline.columns(), transformed, nulled, () -> firstPosition + read);
    envelopes =
        pipeline.format() instanceof Format.Kafka kafka
            ? new EnvelopeReader(pipeline, kafka, event)
            : null;
    Lateness window = pipeline.tuning().lateness();
    lateness =
        window.equals(Lateness.ANY) ? null : new LatenessCheck(window, pipeline.time().name());
    maxEventBytes = pipeline.tuning().limits().eventBytes();
    Schema schema = pipeline.schema();
    IntStream.range(Schema.FIRST_DIMENSION, schema.columnCount())
        .mapToObj(schema::name)
        .forEach(unvalued::add);
    block = newBlock();
  }

  /** Begins a batch, whose first event has this position in the order of all input. */
  void start(Ingester.Sink target, long position) {
    sink = target;
    firstPosition = position;
    read = 0;
    filtered = 0;
    envelope = null;
    objection = null;
    rejections.clear();
    nulled.take();
    event.forgetDiscovered();
    block = newBlock();
    TimedRegex.limitTo(pipeline.tuning().limits().regexTime());
    if (lateness != null) {
      lateness.startBatch();
    }
  }

  /** Says how to tell where the event at a position of the input came from. */
  void locateBy(IntFunction<Provenance> locator) {
    provenance = locator;
  }

  /** Rejects the events that follow for a reason, or with null no longer does. */
  void object(@Nullable String reason) {
    objection = reason;
  }

  long read() {
    return read;
  }

  /** Decodes a record. One that holds no event counts as filtered. */
  void decodeRecord(Decoder decoder, int from, int to, @Nullable Envelope around) {
    if (!decode(decoder, from, to, around)) {
      read++;
      filtered++;
    }
  }

  /** Decodes what was rejected before, which must not vanish now. */
  void decodeAgain(Decoder decoder, int from, int to, @Nullable Envelope around) {
    if (!decode(decoder, from, to, around)) {
      onReject(
          from, to, BadEventException.malformed("the bytes hold no event of the spec's format"));
    }
  }

  @Override
  public void onEvent(int from, int to) {
    if (to - from > maxEventBytes) {
      throw BadEventException.tooLarge("the event", maxEventBytes);
    }
    if (objection != null) {
      throw new BadEventException(BadEventException.Kind.VALUE, objection);
    }
    event.finish();
    if (envelopes != null && envelope != null) {
      envelopes.supply(envelope);
    }
    long time = transformed.next();
    boolean wanted = transformed.passesFilter();
    if (wanted && lateness != null) {
      lateness.check(time);
    }
    if (!wanted || !block.add(time)) {
      filtered++;
    } else if (block.isFull()) {
      block.emit(sink, unvalued);
      block = newBlock();
    }
    read++;
  }

  @Override
  public void onReject(int from, int to, BadEventException reason) {
    read++;
    rejections.add(
        new Outcome.Rejection(
            from, to, reason, provenance.apply(from), to - from <= Limits.MAX_EVENT_BYTES));
  }

  Outcome finish() {
    block.emit(sink, unvalued);
    event.forgetDiscovered();
    block = newBlock();
    locateBy(position -> new Provenance("", null, null, null));
    boolean storedAny = read > filtered + rejections.size();
    List<Unvalued> empty =
        storedAny
            ? unvalued.stream().map(name -> new Unvalued(name, similarField(name))).toList()
            : null;
    return new Outcome(
        read, filtered, rejections.size(), List.copyOf(rejections), nulled.take(), empty);
  }

  /** Returns whether the range held an event. As in Druid, an envelope alone is one. */
  private boolean decode(Decoder decoder, int from, int to, @Nullable Envelope around) {
    long before = read;
    envelope = around;
    if (from == to && envelopes != null && around != null) {
      envelopes.clearEvent();
      offer(from, to);
    } else {
      decoder.decode(from, to);
    }
    return read > before;
  }

  private @Nullable String similarField(String column) {
    String field =
        pipeline.columns().metrics().stream()
            .filter(rule -> rule.metric().name().equals(column))
            .flatMap(rule -> rule.fields().stream())
            .findFirst()
            .orElse(column);
    return Spelling.nearest(field, event.unread()).orElse(null);
  }

  private BlockBuilder newBlock() {
    return new BlockBuilder(
        pipeline,
        columns.newAppenders(),
        new DiscoveredColumns(pipeline.columns(), event, transformed));
  }
}
