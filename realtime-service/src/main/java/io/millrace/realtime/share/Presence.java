package io.millrace.realtime.share;

import com.google.common.collect.Maps;
import com.google.common.util.concurrent.Uninterruptibles;
import io.millrace.fleet.client.RealtimeServers;
import io.millrace.fleet.protocol.RealtimeServer;
import io.millrace.fleet.stage.Problems;
import io.millrace.realtime.follow.BlockFeed;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.RetriableException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A replica's time in the fleet: its steps, its heartbeats, and how it leaves. */
public final class Presence implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Presence.class);
  private static final String SUBJECT = "live rows";
  private static final String STOPPING = "stopping";

  /** New columns are announced this soon. */
  private static final Duration STEP = Duration.ofSeconds(1);

  /** Keeps the steps apart when many datasources ring the bell. */
  private static final Duration PAUSE = Duration.ofMillis(50);

  private final Keeper keeper;
  private final Situations situations;
  private final RealtimeServers servers;
  private final BlockFeed feed;
  private final Bell bell;
  private final Problems problems;
  private final Thread thread = new Thread(this::run, "millrace-presence");
  private final CountDownLatch relieved = new CountDownLatch(1);
  private volatile boolean leaving;
  private volatile boolean caughtUp;
  private volatile boolean needed;
  private @Nullable RealtimeServer said;

  public Presence(
      Keeper keeper,
      Situations situations,
      RealtimeServers servers,
      BlockFeed feed,
      Bell bell,
      Problems problems) {
    this.keeper = keeper;
    this.situations = situations;
    this.servers = servers;
    this.feed = feed;
    this.bell = bell;
    this.problems = problems;
    thread.setDaemon(true);
  }

  public void start() {
    thread.start();
  }

  /** Once it has caught up, taking on more does not make it unready. */
  public boolean isReady() {
    return caughtUp && !feed.isStuck();
  }

  /** Says that it is leaving, and returns when Druid can do without it, or after the grace. */
  public void leave(Duration grace) {
    leaving = true;
    bell.run();
    if (needed) {
      problems.report(
          STOPPING,
          "serving live rows until another replica or Druid has them, for at most %d s"
              .formatted(grace.toSeconds()));
      if (!Uninterruptibles.awaitUninterruptibly(relieved, grace)) {
        LOG.warn("Druid will lack some rows until it has loaded their segments");
      }
      problems.clear(STOPPING);
    }
    close();
    try {
      servers.put(keeper.name(), null);
    } catch (KafkaException e) {
      LOG.debug("the others will notice the silence", e);
    }
  }

  @Override
  public void close() {
    thread.interrupt();
    Uninterruptibles.joinUninterruptibly(thread);
  }

  private void run() {
    try {
      while (true) {
        Duration rest = STEP;
        try {
          rest = situations.now(leaving).map(this::step).orElse(STEP);
        } catch (InterruptException e) {
          return;
        } catch (RetriableException e) {
          LOG.debug("the broker does not answer", e);
        } catch (RuntimeException | OutOfMemoryError e) {
          problems.retrying(SUBJECT, e);
        }
        Thread.sleep(PAUSE.toMillis());
        bell.await(rest.minus(PAUSE));
      }
    } catch (InterruptedException e) {
      LOG.debug("stopped", e);
    }
  }

  /** Returns how long it may rest. */
  private Duration step(Keeper.Situation situation) {
    Keeper.Outcome outcome = keeper.step(situation);
    caughtUp = caughtUp || outcome.caughtUp();
    needed = outcome.needed();
    // With the topics out of reach, nothing will be published or taken over.
    if (situation.leaving() && (!outcome.needed() || feed.isStuck())) {
      relieved.countDown();
    }
    if (feed.isStuck()) {
      problems.report(
          SUBJECT,
          "cannot read the topics to their ends, so they may be stale; waiting to try again");
    }
    if (isNews(outcome.heartbeat())) {
      servers.put(keeper.name(), outcome.heartbeat());
      said = outcome.heartbeat();
    }
    if (!feed.isStuck()) {
      problems.clear(SUBJECT);
    }
    return outcome.announcing() ? PAUSE.multipliedBy(2) : STEP;
  }

  /** Writers wait to hear that a commit has been announced. */
  private boolean isNews(RealtimeServer now) {
    return said == null
        || Math.abs(now.time() - said.time())
            >= RealtimeServer.PERIOD.minus(STEP.dividedBy(2)).toMillis()
        || now.leaving() != said.leaving()
        || now.announced() != said.announced()
        || !commits(now).equals(commits(said));
  }

  private static Map<String, Long> commits(RealtimeServer server) {
    return Maps.transformValues(server.datasources(), RealtimeServer.Held::commit);
  }
}
