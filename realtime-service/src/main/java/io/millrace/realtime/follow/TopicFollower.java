package io.millrace.realtime.follow;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import com.google.common.util.concurrent.Uninterruptibles;
import io.millrace.fleet.kafka.Broker;
import io.millrace.fleet.kafka.Table;
import io.millrace.fleet.kafka.Topics;
import io.millrace.fleet.protocol.Checkpoint;
import io.millrace.fleet.protocol.RealtimeServer;
import io.millrace.fleet.stage.Backoff;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.RetriableException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Follows the topics in rounds, each up to their ends. One begins when a query asks, and serves all
 * that asked before it. Otherwise rounds are seldom, so that a steady stream costs few requests.
 */
public final class TopicFollower implements BlockFeed, AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(TopicFollower.class);
  private static final Duration LONGEST_WAIT = Duration.ofSeconds(2);
  private static final Duration REST = RealtimeServer.PERIOD;

  /** While bulk passes, rests are shorter, so that a query finds little of it in its way. */
  private static final Duration SHORT_REST = Duration.ofSeconds(1);

  /** When a round has fetched this much for nothing, the checkpoints are worth reading. */
  private static final long BULK_BYTES = 4 << 20;

  private final Broker broker;
  private final Topics topics;
  private final Table<Checkpoint> checkpoints;
  private final Clock clock;
  private final CatchUp catchUp;
  private final List<Thread> threads;
  private final Map<Subscriber, Subscription> all = new ConcurrentHashMap<>();
  private final Queue<CatchUp.Arrival> arrivals = new ConcurrentLinkedQueue<>();
  private final Semaphore wakeUps = new Semaphore(0);

  /** It exists once a query waits for it. */
  private final AtomicReference<@Nullable CountDownLatch> nextRound = new AtomicReference<>();

  private volatile Instant readUpTo;

  // These are the following thread's own.
  private final Subscriptions subscriptions = new Subscriptions();
  private final List<Subscription> newcomers = new ArrayList<>();
  private @Nullable TopicReader reader;
  private boolean inBulk;

  public TopicFollower(Broker broker, Topics topics, Table<Checkpoint> checkpoints, Clock clock) {
    this.checkpoints = checkpoints;
    this.broker = broker;
    this.topics = topics;
    this.clock = clock;
    readUpTo = clock.instant();
    catchUp =
        new CatchUp(
            broker,
            topics,
            clock,
            arrival -> {
              arrivals.add(arrival);
              wakeUps.release();
            });
    threads =
        List.of(
            new Thread(this::run, "millrace-follower"), new Thread(catchUp, "millrace-catch-up"));
  }

  public void start() {
    for (Thread thread : threads) {
      thread.setDaemon(true);
      thread.start();
    }
  }

  @Override
  public void follow(Subscriber subscriber) {
    catchUp.add(all.computeIfAbsent(subscriber, Subscription::new));
  }

  @Override
  public void forget(Subscriber subscriber) {
    Optional.ofNullable(all.remove(subscriber)).ifPresent(Subscription::cancel);
  }

  @Override
  public boolean awaitEnds() {
    Instant asked = clock.instant();
    CountDownLatch round =
        requireNonNull(
            nextRound.updateAndGet(known -> known == null ? new CountDownLatch(1) : known));
    wakeUps.release();
    if (!isStuck() && !Uninterruptibles.awaitUninterruptibly(round, LONGEST_WAIT)) {
      LOG.debug("answering without having read the topics to their ends");
    }
    return !readUpTo.isBefore(asked);
  }

  @Override
  public Duration behind() {
    return Duration.between(readUpTo, clock.instant());
  }

  @Override
  public void close() {
    threads.forEach(Thread::interrupt);
    threads.forEach(thread -> Uninterruptibles.joinUninterruptibly(thread, Duration.ofSeconds(5)));
  }

  private void run() {
    try {
      Duration rest = REST;
      while (true) {
        var unused = wakeUps.tryAcquire(rest.toMillis(), TimeUnit.MILLISECONDS);
        wakeUps.drainPermits();
        CountDownLatch round = nextRound.getAndSet(null);
        rest = tryRound(round != null);
        if (round != null) {
          round.countDown();
        }
      }
    } catch (InterruptedException | InterruptException e) {
      LOG.debug("stopped", e);
    } finally {
      disconnect();
    }
  }

  /** Returns how long it may rest. */
  private Duration tryRound(boolean awaited) {
    try {
      Instant began = clock.instant();
      round(awaited);
      readUpTo = began;
      return inBulk ? SHORT_REST : REST;
    } catch (InterruptException e) {
      throw e;
    } catch (RetriableException e) {
      LOG.debug("cannot read the topics", e);
    } catch (RuntimeException | OutOfMemoryError e) {
      // A block may have been passed over, so all begin again.
      subscriptions.fail(e);
      disconnect();
    }
    return Backoff.after(1);
  }

  private void round(boolean awaited) {
    for (CatchUp.Arrival arrival = arrivals.peek(); arrival != null; arrival = arrivals.peek()) {
      admit(arrival);
      arrivals.remove();
    }
    if (reader == null || subscriptions.active().isEmpty()) {
      disconnect();
      return;
    }
    TopicReader.Pass pass;
    do {
      pass = pass(reader, awaited || !newcomers.isEmpty());
    } while (pass.skipped());
    newcomers.forEach(each -> each.subscriber().caughtUp());
    newcomers.clear();
  }

  private TopicReader.Pass pass(TopicReader from, boolean whole) {
    Map<TopicPartition, Long> positions = from.positions();
    Bulk bulk = inBulk ? Bulk.at(positions, checkpoints.refresh().values()) : Bulk.NONE;
    from.seek(bulk.ends());
    Map<TopicPartition, Long> ends = from.ends();
    positions.forEach(
        (partition, position) ->
            checkState(
                position <= ends.getOrDefault(partition, position),
                "%s has lost records that were read from it",
                partition));
    TopicReader.Pass pass = from.readTo(whole ? ends : bulk.worthReading(ends), subscriptions);
    inBulk = pass.bulkBytes() > BULK_BYTES || bulk.liesAhead(positions, ends);
    return pass;
  }

  /** Goes back to where the newcomers stand, where it has got further. */
  private void admit(CatchUp.Arrival arrival) {
    Map<TopicPartition, Long> positions = new HashMap<>(arrival.positions());
    if (reader == null) {
      reader = new TopicReader(broker, topics, Duration.ZERO, clock);
    } else {
      reader.positions().forEach((partition, own) -> positions.merge(partition, own, Math::min));
    }
    reader.seek(positions);
    subscriptions.addAll(arrival.subscriptions());
    newcomers.addAll(arrival.subscriptions());
  }

  private void disconnect() {
    inBulk = false;
    newcomers.clear();
    if (reader != null) {
      reader.close();
      reader = null;
    }
  }
}
