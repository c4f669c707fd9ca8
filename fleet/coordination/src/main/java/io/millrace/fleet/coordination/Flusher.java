package io.millrace.fleet.coordination;

import com.google.common.collect.Lists;
import io.millrace.fleet.protocol.EpochId;
import io.millrace.fleet.protocol.Hop;
import io.millrace.fleet.protocol.Message;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.stage.StageContext;
import io.millrace.fleet.stage.StreamPolicies;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Has the stages pass on a stream's rows that wait for no deadline, or should not. */
final class Flusher {
  /** By then the parsers have learnt that an epoch has ended, and committed what they had of it. */
  private static final long QUIET_MILLIS = 3_000;

  /** After this long, a parser that has not learnt it holds the epoch up no further. */
  private static final long PATIENCE_MILLIS = 30_000;

  /**
   * What has not left the roll-up by then may be lost, which an audit can tell only once the rest
   * is built.
   */
  private static final long ROLLUP_PATIENCE_MILLIS = 300_000;

  /** A parser's clock may be this far ahead. */
  private static final Duration CLOCK_SKEW = Duration.ofSeconds(10);

  private static final long REPEAT_MILLIS = 60_000;

  private final StageContext context;
  private final StreamPolicies policies;
  private final Epochs epochs;
  private final OpenEpochs open;
  private final Map<Message.Flush, Sent> sent = new HashMap<>();

  /** A flush, and the events in flight that it is for. It is sent again when they have changed. */
  private record Wanted(Message.Flush flush, Set<Hop> hops, long events) {}

  private record Sent(Wanted wanted, long at) {}

  Flusher(StageContext context, StreamPolicies policies, Epochs epochs, OpenEpochs open) {
    this.context = context;
    this.policies = policies;
    this.epochs = epochs;
    this.open = open;
  }

  boolean hasWork() {
    return wanted().anyMatch(this::isNews);
  }

  void work() {
    List<Wanted> all = wanted().toList();
    sent.keySet().retainAll(Set.copyOf(Lists.transform(all, Wanted::flush)));
    all.stream().filter(this::isNews).forEach(this::send);
  }

  /** Passes on what a stream has outside its open segments. */
  void hurry(PipelineId stream) {
    send(periodic(stream));
  }

  private Stream<Wanted> wanted() {
    return epochs.streams().stream()
        .flatMap(
            stream ->
                Stream.concat(
                    closing(stream),
                    Stream.of(periodic(stream))
                        .filter(each -> each.events > 0 && isImpatient(stream))));
  }

  /**
   * An epoch that goes by the clock is its deadline, so rows that were read under a longer period
   * show by it.
   */
  private boolean isImpatient(PipelineId stream) {
    UncommittedOffsets uncommitted = epochs.uncommitted(stream);
    // Once Druid shows later rows, it should not lack the earlier ones for long.
    boolean live =
        uncommitted.opened().stream().anyMatch(epoch -> open.isOpen(new EpochId(stream, epoch)));
    Optional<Duration> wait =
        live ? Optional.of(Duration.ZERO) : policies.publishPeriod(stream).map(CLOCK_SKEW::plus);
    return policies.isStopped(stream)
        || wait.filter(most -> uncommitted.waitsPast(context.clock().millis() + most.toMillis()))
            .isPresent();
  }

  private Wanted periodic(PipelineId stream) {
    long events =
        epochs.uncommitted(stream).epochs().values().stream()
            .filter(epoch -> epoch.open() == null)
            .mapToLong(UncommittedOffsets.Epoch::inFlight)
            .sum();
    return new Wanted(
        new Message.Flush(stream, false), EnumSet.of(Hop.PARSED, Hop.ROLLED_UP), events);
  }

  /** A writer builds an open segment only when the roll-up has nothing left of it. */
  private Stream<Wanted> closing(PipelineId stream) {
    List<Wanted> flushes = new ArrayList<>();
    epochs
        .uncommitted(stream)
        .epochs()
        .forEach(
            (number, epoch) -> {
              UncommittedOffsets.Open rows = epoch.open();
              if (rows != null
                  && epoch.inFlight() > 0
                  && !open.isOpen(new EpochId(stream, number))
                  && isQuiet(stream, rows)) {
                Message.Flush flush = new Message.Flush(stream, false, number);
                flushes.add(
                    rows.inRollup() > 0 && age(rows.readAt()) < ROLLUP_PATIENCE_MILLIS
                        ? new Wanted(flush, EnumSet.of(Hop.PARSED), rows.inRollup())
                        : new Wanted(flush, EnumSet.of(Hop.ROLLED_UP), epoch.inFlight()));
              }
            });
    return flushes.stream();
  }

  /**
   * Epochs may follow each other faster than the quiet time, and then the last reading alone
   * counts.
   */
  private boolean isQuiet(PipelineId stream, UncommittedOffsets.Open rows) {
    long ended = age(open.changedAt(stream));
    long read = age(rows.readAt());
    return Math.min(ended, read) >= QUIET_MILLIS
        || read >= 2 * QUIET_MILLIS
        || ended >= PATIENCE_MILLIS;
  }

  private boolean isNews(Wanted wanted) {
    Sent last = sent.get(wanted.flush);
    return last == null || !last.wanted.equals(wanted) || age(last.at) >= REPEAT_MILLIS;
  }

  private void send(Wanted wanted) {
    wanted.hops.forEach(hop -> context.broadcast(hop.topic, wanted.flush));
    sent.put(wanted.flush, new Sent(wanted, context.clock().millis()));
    context.commitSoon();
  }

  /** A clock that was set back must put nothing off. */
  private long age(long time) {
    return Math.abs(context.clock().millis() - time);
  }
}
