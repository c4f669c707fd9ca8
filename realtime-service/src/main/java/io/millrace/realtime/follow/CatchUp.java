package io.millrace.realtime.follow;

import com.google.common.collect.Lists;
import io.millrace.fleet.kafka.Broker;
import io.millrace.fleet.kafka.Topics;
import io.millrace.fleet.stage.Backoff;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Consumer;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.RetriableException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads the topics from their beginning for new subscriptions. It has a reader and a thread of its
 * own, so that the datasources which are already held stay fresh.
 */
final class CatchUp implements Runnable {
  private static final Logger LOG = LoggerFactory.getLogger(CatchUp.class);
  private static final Duration FETCH_WAIT = Duration.ofMillis(50);

  /** What is left for the follower to read again is then about this much at most. */
  private static final long NEAR_BYTES = 32 << 20;

  private final Broker broker;
  private final Topics topics;
  private final Clock clock;
  private final Consumer<Arrival> follower;
  private final BlockingQueue<Subscription> waiting = new LinkedBlockingQueue<>();

  /** Subscriptions that have had all blocks before some offsets. */
  record Arrival(List<Subscription> subscriptions, Map<TopicPartition, Long> positions) {}

  CatchUp(Broker broker, Topics topics, Clock clock, Consumer<Arrival> follower) {
    this.broker = broker;
    this.topics = topics;
    this.clock = clock;
    this.follower = follower;
  }

  void add(Subscription subscription) {
    waiting.add(subscription);
  }

  @Override
  public void run() {
    try {
      while (true) {
        List<Subscription> batch = Lists.newArrayList(waiting.take());
        // Datasources come in crowds, and one pass serves them all.
        Thread.sleep(FETCH_WAIT.toMillis());
        waiting.drainTo(batch);
        read(batch);
      }
    } catch (InterruptedException | InterruptException e) {
      LOG.debug("stopped", e);
    }
  }

  private void read(List<Subscription> batch) throws InterruptedException {
    Subscriptions subscriptions = new Subscriptions();
    subscriptions.addAll(batch);
    try (TopicReader reader = new TopicReader(broker, topics, FETCH_WAIT, clock)) {
      while (!subscriptions.active().isEmpty()) {
        if (isNearAfterPass(reader, subscriptions)) {
          follower.accept(new Arrival(subscriptions.active(), reader.positions()));
          return;
        }
      }
    } catch (InterruptException e) {
      throw e;
    } catch (RuntimeException | OutOfMemoryError e) {
      subscriptions.fail(e);
    }
  }

  /**
   * It waits for open transactions too: one of them may hide a rolled-up block whose parsed ones
   * are already trimmed.
   */
  private boolean isNearAfterPass(TopicReader reader, Subscriptions subscriptions)
      throws InterruptedException {
    try {
      Map<TopicPartition, Long> ends =
          broker.offsets(
              reader.positions().keySet(), OffsetSpec.latest(), IsolationLevel.READ_UNCOMMITTED);
      TopicReader.Pass pass = reader.readTo(ends, subscriptions);
      return !pass.skipped() && pass.bytes() < NEAR_BYTES;
    } catch (RetriableException e) {
      LOG.debug("cannot catch up yet", e);
      Thread.sleep(Backoff.after(1).toMillis());
      return false;
    }
  }
}
