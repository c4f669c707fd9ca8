package io.millrace.fleet.health;

import io.millrace.fleet.kafka.Broker;
import io.millrace.fleet.kafka.BrokerHealth;
import io.millrace.fleet.kafka.Generation;
import io.millrace.fleet.kafka.Topics;
import io.millrace.fleet.settings.FleetSettings;
import io.millrace.fleet.stage.Problems;
import io.millrace.fleet.upgrade.CoordinationUpgrade;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What a process waits for before it starts its services, and how far it has got. */
public final class Startup {
  private static final String UPGRADE = "upgrade";
  private static final Logger LOG = LoggerFactory.getLogger(Startup.class);

  private final FleetSettings settings;
  private final Broker broker;
  private final Topics topics;
  private final BrokerHealth brokerHealth;
  private final Problems problems;
  private volatile boolean done;

  public Startup(
      FleetSettings settings,
      Broker broker,
      Topics topics,
      BrokerHealth brokerHealth,
      Problems problems) {
    this.settings = settings;
    this.broker = broker;
    this.topics = topics;
    this.brokerHealth = brokerHealth;
    this.problems = problems;
  }

  /** Waits for the broker, for as long as it takes, and creates the fleet's topics. */
  public void connect() throws InterruptedException {
    while (true) {
      try {
        awaitEarlierRelease();
        new CoordinationUpgrade(broker, settings.name()).run();
        topics.ensure();
        StaleState.clear(broker, settings);
        brokerHealth.answered();
        return;
      } catch (TopicExistsException | UnknownTopicOrPartitionException e) {
        LOG.debug("the topics are still being created", e);
        Thread.sleep(200);
      } catch (KafkaException e) {
        brokerHealth.failed(e);
        Thread.sleep(1_000);
      }
    }
  }

  public void servicesStarted() {
    done = true;
  }

  public boolean isDone() {
    return done;
  }

  public boolean awaitsUpgrade() {
    return problems.current().containsKey(UPGRADE);
  }

  private void awaitEarlierRelease() throws InterruptedException {
    while (Generation.isEarlierRunning(broker, settings.name())) {
      brokerHealth.answered();
      problems.report(UPGRADE, "waiting for the replicas of an earlier release to stop");
      Thread.sleep(1_000);
    }
    problems.clear(UPGRADE);
  }
}
