package io.millrace.realtime.follow;

import static java.util.Objects.requireNonNull;

import com.google.common.util.concurrent.Uninterruptibles;
import io.millrace.fleet.kafka.Broker;
import io.millrace.fleet.kafka.Topics;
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

  /** While a backlog passes, rests are short, so that a query finds little of it in its way. */
  private static final Duration SHORT_REST = Duration.ofMillis(200);

  private static final long BACKLOG_BYTES_PER_SECOND = 8 << 20;

  private final Broker broker;
  private final Topics topics;
  private final Clock clock;
  private final CatchUp catchUp;
  private final List<Thread> threads;
  private final Map<Subscriber, Subscription> all = new ConcurrentHashMap<>();
  private final Queue<CatchUp.Arrival> arrivals = new ConcurrentLinkedQueue<>();
  private final Semaphore wakeUps = new Semaphore(0);
  private final AtomicReference<CountDownLatch> nextRound =
      new AtomicReference<>(new CountDownLatch(1));
  private volatile Instant readUpTo;

  // These are the following thread's own.
  private final Subscriptions subscriptions = new Subscriptions();
  private final List<Subscription> newcomers = new ArrayList<>();
  private @Nullable TopicReader reader;

  public TopicFollower(Broker broker, Topics topics, Clock clock) {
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
  public void awaitEnds() {
    CountDownLatch round = requireNonNull(nextRound.get());
    wakeUps.release();
    if (!isStuck() && !Uninterruptibles.awaitUninterruptibly(round, LONGEST_WAIT)) {
      LOG.debug("answering without having read the topics to their ends");
    }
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
        CountDownLatch round = requireNonNull(nextRound.getAndSet(new CountDownLatch(1)));
        rest = tryRound();
        round.countDown();
      }
    } catch (InterruptedException | InterruptException e) {
      LOG.debug("stopped", e);
    } finally {
      disconnect();
    }
  }

  /** Returns how long it may rest. */
  private Duration tryRound() {
    try {
      Instant began = clock.instant();
      double seconds = Math.max(SHORT_REST.toMillis(), behind().toMillis()) / 1000.0;
      long bytes = round();
      readUpTo = began;
      return bytes > seconds * BACKLOG_BYTES_PER_SECOND ? SHORT_REST : REST;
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

  private long round() {
    for (CatchUp.Arrival arrival = arrivals.peek(); arrival != null; arrival = arrivals.peek()) {
      admit(arrival);
      arrivals.remove();
    }
    if (reader == null || subscriptions.active().isEmpty()) {
      disconnect();
      return 0;
    }
    long bytes = 0;
    TopicReader.Pass pass;
    do {
      Map<TopicPartition, Long> ends = reader.ends();
      reader.requireWithin(ends);
      pass = reader.readTo(ends, subscriptions);
      bytes += pass.bytes();
    } while (pass.skipped());
    newcomers.forEach(each -> each.subscriber().caughtUp());
    newcomers.clear();
    return bytes;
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
    newcomers.clear();
    if (reader != null) {
      reader.close();
      reader = null;
    }
  }
}
