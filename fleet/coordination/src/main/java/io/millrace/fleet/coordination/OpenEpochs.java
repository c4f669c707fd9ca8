package io.millrace.fleet.coordination;

import com.google.common.collect.Sets;
import io.millrace.catalog.OpenSegment;
import io.millrace.fleet.protocol.Deadline;
import io.millrace.fleet.protocol.EpochId;
import io.millrace.fleet.protocol.LiveStream;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.protocol.PipelineState;
import io.millrace.fleet.protocol.Topic;
import io.millrace.fleet.stage.PrefixedStore;
import io.millrace.fleet.stage.StageContext;
import io.millrace.fleet.stage.StreamPolicies;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Decides which epoch of each stream is open, and tells the parsers. A stream has one only while a
 * realtime server gives its rows to Druid.
 */
final class OpenEpochs {
  private final StageContext context;
  private final StreamPolicies policies;
  private final PrefixedStore<Current> store;
  private final Map<PipelineId, Current> streams = new HashMap<>();

  /**
   * A stream's latest open epoch. It is kept after it has ended, so that the next one is higher.
   *
   * @param since when it began or, if it has no {@code until}, ended
   * @param until when it ends at the latest; null once it has
   */
  record Current(
      PipelineId id,
      long epoch,
      long since,
      @Nullable Long until,
      long revision,
      LiveStream.Requests requests) {
    static Current none(PipelineId stream) {
      return new Current(stream, 0, 0, null, 0, LiveStream.Requests.NONE);
    }
  }

  OpenEpochs(StageContext context, StreamPolicies policies) {
    this.context = context;
    this.policies = policies;
    store = context.store("open-epoch", Current.class);
    store.forEach("", each -> streams.put(each.id, each));
  }

  boolean isOpen(EpochId id) {
    Current current = streams.get(id.stream());
    return current != null && current.until != null && current.epoch == id.epoch();
  }

  /** What a stream has in its open epoch, if anything. */
  PipelineState.@Nullable Open rows(PipelineId stream, UncommittedOffsets uncommitted) {
    Current current = streams.get(stream);
    UncommittedOffsets.Epoch epoch =
        current == null ? null : uncommitted.epochs().get(current.epoch);
    return current == null || current.until == null || epoch == null || epoch.inFlight() <= 0
        ? null
        : new PipelineState.Open(
            epoch.inFlight(), uncommitted.open(current.epoch).inRollup(), current.until);
  }

  /** When a stream's parsers were last told of another epoch. */
  long changedAt(PipelineId stream) {
    Current current = streams.get(stream);
    return current == null ? 0 : current.since;
  }

  /** The streams whose epoch should begin or end now. */
  List<PipelineId> due() {
    return Sets.union(streams.keySet(), policies.live().keySet()).stream()
        .filter(stream -> context.coordinates(stream.datasource()) && isDue(stream))
        .toList();
  }

  /** Ends a stream's open epoch, and begins the next if it is still live. */
  void cut(PipelineId stream) {
    Current last = streams.getOrDefault(stream, Current.none(stream));
    Duration period = policies.live().get(stream);
    long now = context.clock().millis();
    if (period != null) {
      long until = Deadline.endOfPeriod(now, period.toMillis()).at();
      tell(
          new Current(
              stream, Math.max(now, last.epoch + 1), now, until, last.revision, last.requests));
    } else if (last.until != null) {
      tell(new Current(stream, last.epoch, now, null, last.revision, last.requests));
    }
  }

  void cut(EpochId id) {
    if (isOpen(id)) {
      cut(id.stream());
    }
  }

  /**
   * Has the epoch end with a segment's interval, unless its rows are late and that is over already.
   */
  void opened(PipelineId stream, OpenSegment.Key key) {
    Current current = streams.get(stream);
    long end = key.interval().end();
    if (current != null
        && current.until != null
        && current.epoch == key.epoch()
        && end > context.clock().millis()
        && end < current.until) {
      save(
          new Current(
              stream, current.epoch, current.since, end, current.revision, current.requests));
    }
  }

  /** Has realtime servers read a datasource's catalog again. */
  void committed(String datasource, long revision) {
    PipelineId stream = PipelineId.stream(datasource);
    Current current = streams.get(stream);
    if (current != null) {
      tell(
          new Current(
              stream, current.epoch, current.since, current.until, revision, current.requests));
    }
  }

  /** Tells what has come of the requests to publish a stream. */
  void update(PipelineId stream, UnaryOperator<LiveStream.Requests> change) {
    Current last = streams.getOrDefault(stream, Current.none(stream));
    tell(
        new Current(
            stream,
            last.epoch,
            last.since,
            last.until,
            last.revision,
            change.apply(last.requests)));
  }

  private boolean isDue(PipelineId stream) {
    Current current = streams.get(stream);
    Duration period = policies.live().get(stream);
    if (current == null || current.until == null) {
      return period != null;
    }
    long left = current.until - context.clock().millis();
    // More is left if the period has been shortened, or the clock set back.
    return period == null || left <= 0 || left > period.toMillis();
  }

  private void tell(Current current) {
    save(current);
    Long epoch = current.until == null ? null : current.epoch;
    context.put(
        Topic.LIVE,
        current.id.datasource(),
        new LiveStream(epoch, current.revision, current.requests));
    context.commitSoon();
  }

  private void save(Current current) {
    streams.put(current.id, current);
    store.put(current.id.key(), current);
  }
}
