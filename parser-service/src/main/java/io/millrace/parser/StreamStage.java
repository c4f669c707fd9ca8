package io.millrace.parser;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;

import com.google.common.math.IntMath;
import io.millrace.fleet.protocol.Deadline;
import io.millrace.fleet.protocol.Frame;
import io.millrace.fleet.protocol.LiveStream;
import io.millrace.fleet.protocol.Message;
import io.millrace.fleet.protocol.Message.Packed.Lag;
import io.millrace.fleet.protocol.OffsetRange;
import io.millrace.fleet.protocol.Pack;
import io.millrace.fleet.stage.Stage;
import io.millrace.fleet.stage.StageContext;
import io.millrace.ingest.PolledRecords;
import io.millrace.pipeline.Pipeline;
import io.millrace.pipeline.Tuning;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Parses one partition of a stream's topic, by whichever spec the datasource has at the time. */
final class StreamStage implements Stage {
  /** A backlog that sends nothing to an interval for this long has moved past it. */
  private static final long BACKLOG_QUIET_MILLIS = 10_000;

  private static final long RATE_WINDOW_MILLIS = 10_000;
  private static final int EPOCHS_PER_PERIOD = 100;

  /** Well under what one roll-up replica can merge. */
  private static final long ROWS_PER_SECOND_PER_SHARD = 250_000;

  private final StageContext context;
  private final LiveSpec spec;
  private final Parsers parsers;
  private final TopicDescription topic;
  private final Deduplicator deduplicator;
  private final Set<TopicPartition> sources = new HashSet<>();
  private final Backlog backlog;
  private @Nullable Destination destination;
  private long rateStart;
  private long rateRows;
  private int shards = 1;

  StreamStage(
      StageContext context,
      LiveSpec spec,
      Parsers parsers,
      TopicDescription topic,
      Backlog backlog,
      Deduplicator deduplicator) {
    this.context = context;
    this.spec = spec;
    this.parsers = parsers;
    rateStart = context.clock().millis();
    this.topic = topic;
    this.backlog = backlog;
    this.deduplicator = deduplicator;
  }

  @Override
  public void handle(Frame frame, long offset) {
    Message.Packed packed = (Message.Packed) frame.message();
    Message.Packed.Origin origin =
        requireNonNullElseGet(
            packed.origin(),
            () ->
                new Message.Packed.Origin(
                    topic.name(), topic.topicId().toString(), context.partition(), offset));
    TopicPartition source = origin.source();
    sources.add(source);
    Pack pack = Pack.of(source, frame.payload(), packed.count());
    if (!deduplicator.suits(spec.pipeline(), pack)) {
      // A connector may have seen a new spec first.
      spec.refresh();
    }
    Pipeline latest = spec.pipeline();
    if (deduplicator.suits(latest, pack)
        && (destination == null || !destination.pipeline().equals(latest))) {
      Optional.ofNullable(destination).ifPresent(Destination::close);
      destination =
          !latest.hasSink()
              ? parsers.toSegments(context, spec.id(), latest)
              : parsers.toSink(context, spec.id(), latest, spec.waitingFor("sink"));
    }
    PolledRecords admitted = deduplicator.admit(latest, origin, pack);
    if (admitted.count() == 0) {
      return;
    }
    Destination current =
        requireNonNull(destination, "the spec of " + source.topic() + " has just changed");
    long now = context.clock().millis();
    long rowsBefore = current.rowsSent();
    OffsetRange read =
        new OffsetRange(
            source.topic(),
            origin.topicId(),
            source.partition(),
            admitted.offset(0),
            packed.nextOffset(),
            0);
    current.take(admitted, place(read, packed.lag(), current.pipeline(), now));
    followRate(current.rowsSent() - rowsBefore, now);
    if (packed.lag() != Lag.BEHIND && backlog.isEmpty()) {
      // The broker has held these events back for a commit interval already.
      context.commitSoon();
    }
  }

  @Override
  public void close() {
    sources.forEach(backlog::leave);
    Optional.ofNullable(destination).ifPresent(Destination::close);
  }

  /** Gives records their epoch. A backlog has its own, which a writer cuts into full segments. */
  private Poll place(OffsetRange read, Lag lag, Pipeline pipeline, long now) {
    TopicPartition source = new TopicPartition(read.topic(), read.partition());
    long period = pipeline.tuning().publishPeriodOr(parsers.usualPeriod()).toMillis();
    LiveStream told = spec.told();
    Long open = pipeline.canBeLive() ? told.epoch() : null;
    if (open != null && (lag == Lag.LIVE || (lag != Lag.FAR_BEHIND && !backlog.has(source)))) {
      backlog.leave(source);
      // Only the roll-up and rejects go by this deadline.
      long wait = Math.min(period, Tuning.USUAL_PERIOD.toMillis());
      return new Poll(read.in(open), Deadline.endOfPeriod(now, wait), true, shards);
    }
    Deadline deadline =
        switch (lag) {
          case LIVE -> Deadline.endOfPeriod(now, period);
          case BEHIND, FAR_BEHIND ->
              new Deadline(now + Math.min(period, BACKLOG_QUIET_MILLIS), false);
          case JUST_CAUGHT_UP -> new Deadline(now, false);
        };
    long epoch = deadline.firm() ? deadline.at() : backlog.epoch(source, now, period);
    if (lag == Lag.LIVE || lag == Lag.JUST_CAUGHT_UP) {
      backlog.leave(source);
    }
    // A request to publish ends an epoch early. An even step keeps live ones apart from a
    // backlog's.
    long step = 2 * (told.requests().taken() % EPOCHS_PER_PERIOD);
    return new Poll(read.in(epoch - step), deadline, false, shards);
  }

  private void followRate(long rows, long now) {
    rateRows += rows;
    if (now - rateStart >= RATE_WINDOW_MILLIS) {
      long topicRowsPerSecond = rateRows * topic.partitions().size() * 1_000 / (now - rateStart);
      shards =
          IntMath.ceilingPowerOfTwo((int) (1 + topicRowsPerSecond / ROWS_PER_SECOND_PER_SHARD));
      rateStart = now;
      rateRows = 0;
    }
  }
}
