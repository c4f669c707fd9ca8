package io.millrace.fleet.kafka;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.Sets;
import com.google.common.hash.Hashing;
import com.google.common.util.concurrent.Uninterruptibles;
import io.millrace.fleet.protocol.Topic;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.GroupIdNotFoundException;
import org.apache.kafka.common.errors.WakeupException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The replicas of a service that are alive, known from a consumer group that they all join.
 *
 * <p>It only spreads the work. While two replicas disagree some is done twice, which must do no
 * harm.
 */
public final class Replicas implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Replicas.class);

  private final Broker broker;
  private final String group;
  private final String self = UUID.randomUUID().toString();
  private final KafkaConsumer<byte[], byte[]> member;
  private final Thread poller = new Thread(this::stayInGroup, "millrace-replicas");

  /** How many times the group has changed, and who was in it when that was last asked. */
  private final AtomicInteger changes = new AtomicInteger();

  private final Cache<Integer, Roster> rosters =
      CacheBuilder.newBuilder().maximumSize(1).expireAfterWrite(Duration.ofSeconds(30)).build();

  public Replicas(Broker broker, Topics topics, String group) {
    this.broker = broker;
    this.group = group;
    member =
        broker.newConsumer(
            Map.of(
                ConsumerConfig.GROUP_ID_CONFIG,
                group,
                ConsumerConfig.CLIENT_ID_CONFIG,
                self,
                ConsumerConfig.AUTO_OFFSET_RESET_CONFIG,
                "latest",
                // The heartbeat thread wakes this often.
                ConsumerConfig.RETRY_BACKOFF_MS_CONFIG,
                500,
                ConsumerConfig.SESSION_TIMEOUT_MS_CONFIG,
                8_000,
                ConsumerConfig.HEARTBEAT_INTERVAL_MS_CONFIG,
                2_000));
    member.subscribe(List.of(topics.name(Topic.SPECS)), new Rebalances());
    poller.setDaemon(true);
    poller.start();
  }

  /** Who is alive. A change is known within a heartbeat. */
  public Roster roster() {
    return rosters.asMap().computeIfAbsent(changes.get(), any -> describe());
  }

  private Roster describe() {
    Set<String> alive = Sets.newHashSet(self);
    try {
      Broker.await(broker.admin().describeConsumerGroups(List.of(group)).all())
          .values()
          .forEach(
              description -> description.members().forEach(each -> alive.add(each.clientId())));
    } catch (GroupIdNotFoundException e) {
      LOG.debug("no replica has joined yet", e);
    }
    return new Roster(self, alive);
  }

  /** This replica among all of them. */
  public record Roster(String self, Set<String> alive) {
    /** Whether this replica is the one for some piece of work. */
    public boolean owns(String work) {
      return runs(work, 1);
    }

    /** Rendezvous hashing: a stream runs on as many replicas as it has partitions, and no more. */
    public boolean runs(String datasource, int partitions) {
      long own = score(self, datasource);
      return alive.stream().filter(other -> score(other, datasource) > own).count() < partitions;
    }

    private static long score(String replica, String datasource) {
      return Hashing.murmur3_128().hashUnencodedChars(replica + datasource).asLong();
    }
  }

  @Override
  public void close() {
    member.wakeup();
    Uninterruptibles.joinUninterruptibly(poller);
  }

  /** A member needs a topic, but none of its records. Every member hears of every change. */
  private final class Rebalances implements ConsumerRebalanceListener {
    @Override
    public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
      member.pause(partitions);
      changes.incrementAndGet();
    }

    @Override
    public void onPartitionsRevoked(Collection<TopicPartition> partitions) {}
  }

  private void stayInGroup() {
    while (true) {
      try {
        member.poll(Duration.ofMinutes(1));
      } catch (WakeupException e) {
        member.close(CloseOptions.timeout(Duration.ofSeconds(2)));
        return;
      } catch (KafkaException e) {
        LOG.debug("cannot poll group {}", group, e);
        Uninterruptibles.sleepUninterruptibly(Duration.ofSeconds(1));
      }
    }
  }
}
