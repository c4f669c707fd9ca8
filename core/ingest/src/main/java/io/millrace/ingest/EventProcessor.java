package io.millrace.ingest;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.RangeSet;
import io.millrace.chunk.Provenance;
import io.millrace.columns.Interval;
import io.millrace.columns.Schema;
import io.millrace.druid.expression.TimedRegex;
import io.millrace.event.BadEventException;
import io.millrace.event.Decoder;
import io.millrace.event.Envelope;
import io.millrace.event.Event;
import io.millrace.format.kafka.EnvelopeReader;
import io.millrace.format.kafka.KafkaFormat;
import io.millrace.pipeline.Lateness;
import io.millrace.pipeline.Limits;
import io.millrace.pipeline.Pipeline;
import io.millrace.pipeline.TimeField;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Takes in the decoded events of one batch after another, and counts what becomes of them. */
abstract class EventProcessor implements Decoder.Listener {
  protected final Event event;
  protected final TransformedEvent transformed;
  protected long firstPosition;
  protected long read;
  protected long filtered;

  private final @Nullable EnvelopeReader envelopes;
  private final @Nullable LatenessCheck lateness;
  private final Limits limits;

  /** An HBase row that was read again later would overwrite what has become of it since. */
  private final boolean replayable;

  private final List<Outcome.Rejection> rejections = new ArrayList<>();
  private Locator locator = (record, position) -> new Provenance("", null, null, null);
  private byte[] input = {};
  private int record;
  private int uncounted;
  private @Nullable Envelope envelope;
  private @Nullable String objection;
  private @Nullable RangeSet<Long> barred;
  private @Nullable Supplier<byte[]> part;

  /** Tells where the event at a position of the input came from. Records are counted from 0. */
  interface Locator {
    Provenance at(int record, int position);
  }

  /** Where an event is, in case it has to be rejected later. */
  record Spot(int record, int from, int to, @Nullable Supplier<byte[]> part) {}

  EventProcessor(Pipeline pipeline, Clock clock) {
    event = pipeline.newEvent();
    transformed = new TransformedEvent(pipeline, event);
    envelopes =
        pipeline.format() instanceof KafkaFormat kafka
            ? new EnvelopeReader(pipeline, kafka, event)
            : null;
    Lateness window = pipeline.tuning().lateness();
    lateness =
        window.equals(Lateness.ANY)
            ? null
            : new LatenessCheck(
                clock, window, pipeline.time().map(TimeField::name).orElse(Schema.TIME_NAME));
    limits = pipeline.tuning().limits();
    replayable = pipeline.format().isReplayable();
  }

  /**
   * Takes the current event, and returns whether it is stored. Throws {@link BadEventException} to
   * reject it.
   */
  protected abstract boolean take(long time, int from, int to);

  /** Begins a batch, whose first event has this position in the order of all input. */
  void start(byte[] bytes, long position, Locator places) {
    input = bytes;
    firstPosition = position;
    locator = places;
    read = 0;
    filtered = 0;
    record = -1;
    uncounted = 0;
    envelope = null;
    objection = null;
    barred = null;
    part = null;
    rejections.clear();
    event.forgetDiscovered();
    TimedRegex.limitTo(limits.regexTime());
    if (lateness != null) {
      lateness.startBatch();
    }
  }

  /** Rejects the events that follow for a reason, or with null no longer does. */
  void object(@Nullable String reason) {
    objection = reason;
  }

  /** Decodes the next record. One that holds no event counts as filtered. */
  void decodeRecord(Decoder decoder, int from, int to, @Nullable Envelope around) {
    if (!decode(decoder, from, to, around)) {
      onDropped(1);
    }
  }

  /** Decodes what was rejected before, which must not vanish now. */
  void decodeAgain(
      Decoder decoder, int from, int to, @Nullable Envelope around, RangeSet<Long> mayHoldIt) {
    barred = mayHoldIt;
    if (!decode(decoder, from, to, around)) {
      onReject(
          from, to, BadEventException.malformed("the bytes hold no event of the spec's format"));
    }
  }

  /**
   * The input is a piece of an event that is too large, and only its {@code first} piece counts.
   */
  void rejectOversized(boolean first) {
    read += first ? 1 : 0;
    uncounted = first ? 0 : 1;
    rejections.add(
        new Outcome.Rejection(
            input,
            0,
            input.length,
            new BadEventException(BadEventException.Kind.LIMIT, Limits.OVERSIZED),
            locator.at(0, 0),
            false));
  }

  @Override
  public void onEvent(int from, int to) {
    if (to - from > limits.eventBytes()) {
      throw BadEventException.tooLarge("the event", limits.eventBytes());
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
    if (wanted && barred != null && barred.contains(time)) {
      throw BadEventException.mayBeStored(
          Interval.of(requireNonNull(barred.rangeContaining(time))));
    }
    if (wanted && lateness != null) {
      lateness.check(time);
    }
    if (!wanted || !take(time, from, to)) {
      filtered++;
    }
    read++;
  }

  @Override
  public void onReject(int from, int to, BadEventException reason) {
    read++;
    reject(spot(from, to), reason);
  }

  @Override
  public void onDropped(long events) {
    read += events;
    filtered += events;
  }

  @Override
  public void setPart(@Nullable Supplier<byte[]> description) {
    part = description;
  }

  @Override
  public @Nullable Envelope envelope() {
    return envelope;
  }

  @Override
  public String origin(int position) {
    return locator.at(record, position).origin();
  }

  protected Spot spot(int from, int to) {
    return new Spot(record, from, to, part);
  }

  /** For an event that has been counted as read. */
  protected void reject(Spot spot, BadEventException reason) {
    Provenance provenance = locator.at(spot.record, spot.from);
    if (spot.part != null) {
      byte[] own = spot.part.get();
      rejections.add(new Outcome.Rejection(own, 0, own.length, reason, provenance, false));
    } else {
      rejections.add(
          new Outcome.Rejection(
              input,
              spot.from,
              spot.to,
              reason,
              provenance,
              replayable && spot.to - spot.from <= Limits.MAX_EVENT_BYTES));
    }
  }

  protected boolean hasStoredAny() {
    return read > filtered + rejections.size();
  }

  /** Ends the batch, and lets go of its bytes. */
  protected Outcome finish(List<NulledCount> nulled, @Nullable List<EmptyColumn> unvalued) {
    Outcome outcome =
        new Outcome(
            read,
            filtered,
            rejections.size() - uncounted,
            List.copyOf(rejections),
            nulled,
            unvalued);
    start(new byte[0], 0, (number, position) -> new Provenance("", null, null, null));
    return outcome;
  }

  /** Returns whether the range held an event. As in Druid, an envelope alone is one. */
  private boolean decode(Decoder decoder, int from, int to, @Nullable Envelope around) {
    long before = read;
    record++;
    envelope = around;
    if (from == to && envelopes != null && around != null) {
      envelopes.clearEvent();
      offer(from, to);
    } else {
      decoder.decode(from, to);
    }
    return read > before;
  }
}
