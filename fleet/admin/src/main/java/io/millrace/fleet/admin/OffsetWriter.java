package io.millrace.fleet.admin;

import com.google.common.base.Stopwatch;
import com.google.common.util.concurrent.Uninterruptibles;
import io.millrace.catalog.CatalogUpdate;
import io.millrace.catalog.Catalogs;
import io.millrace.catalog.Positions;
import io.millrace.fleet.client.FleetClient;
import io.millrace.fleet.inputs.StreamInput;
import io.millrace.fleet.inputs.TopicIdentities;
import io.millrace.fleet.kafka.Broker;
import io.millrace.fleet.kafka.Table;
import io.millrace.fleet.kafka.Topics;
import io.millrace.fleet.protocol.Checkpoint;
import io.millrace.fleet.protocol.Counts;
import io.millrace.fleet.protocol.OffsetRange;
import io.millrace.fleet.protocol.Report;
import io.millrace.fleet.streams.AppSpec;
import io.millrace.ingest.Findings;
import java.time.Clock;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.GroupIdNotFoundException;
import org.apache.kafka.common.errors.TimeoutException;
import org.slf4j.LoggerFactory;

/** Sets where streams read from: when one is new, and when an operator moves it. */
public final class OffsetWriter {
  private static final Duration STOP_PATIENCE = Duration.ofMinutes(1);

  private final Broker broker;
  private final Topics topics;
  private final Table<Checkpoint> checkpoints;

  private final TopicIdentities identities;
  private final Catalogs catalogs;
  private final FleetClient client;
  private final Clock clock;

  public OffsetWriter(
      Broker broker,
      Topics topics,
      Table<Checkpoint> checkpoints,
      TopicIdentities identities,
      Catalogs catalogs,
      FleetClient client,
      Clock clock) {

    this.broker = broker;
    this.topics = topics;
    this.checkpoints = checkpoints;

    this.identities = identities;
    this.catalogs = catalogs;
    this.client = client;
    this.clock = clock;
  }

  /**
   * Decides where a stream that is new to the fleet starts: after what deep storage already has of
   * it, or else where its spec says. The offsets are fixed now, so that all that is produced after
   * the reply is read, or is missed by name. A partition that has none starts at 0.
   */
  void seed(StreamInput input, boolean fromEarliest) {
    if (!input.checkpointed(checkpoints.refreshFully(input.stream().id().datasource())).isEmpty()
        || identities.leftAt(input.identity()).isPresent()) {
      return;
    }
    Positions published =
        catalogs.latest(
            input.stream().id().datasource(),
            catalog ->
                catalog.positions().stream()
                    .filter(each -> each.topic().equals(input.topic().name()))
                    .findFirst()
                    .orElse(input.positions(Map.of())));
    if (!published.areOf(input.topic().topicId().toString())) {
      identities.restore(input.identity(), published);
      return;
    }
    // The group can outlive the fleet's topics, and is then ahead of what was published.
    forgetGroupOffsets(input, Broker.partitions(input.topic()));
    Map<Integer, Long> start =
        published.offsets().isEmpty() ? input.bounds(fromEarliest) : published.offsets();
    checkpoint(input, start);
    if (input.stream().relayed()) {
      // The writers note this for the fleet's own cluster, but reach no other.
      client.propose(input.stream().id(), new CatalogUpdate.NoteStart(input.positions(start)));
    }
  }

  /** Waits until the parsers have stopped reading these topics of a suspended stream. */
  public void awaitStop(Collection<StreamInput> inputs) {
    Set<String> groups = inputs.stream().map(this::group).collect(Collectors.toSet());
    Stopwatch waited = Stopwatch.createStarted();
    // Each parser looks at the specs once a second, and may start reading until it has.
    do {
      if (waited.elapsed().compareTo(STOP_PATIENCE) > 0) {
        throw new TimeoutException("the stream's readers have not stopped");
      }
      Uninterruptibles.sleepUninterruptibly(Duration.ofSeconds(2));
    } while (!broker.members(groups).isEmpty());
  }

  /**
   * Moves a stream whose readers have stopped. In a topic that has taken the place of its own, the
   * other partitions go to 0.
   */
  public void moveTo(StreamInput input, Map<Integer, Long> wanted) {
    Optional<Map<Integer, Long>> left = identities.leftAt(input.identity());
    Map<Integer, Long> offsets = new HashMap<>();
    if (left.isPresent()) {
      input.topic().partitions().forEach(each -> offsets.put(each.partition(), 0L));
    }
    offsets.putAll(wanted);

    checkpoint(input, offsets);
    forgetGroupOffsets(
        input,
        offsets.keySet().stream()
            .map(number -> new TopicPartition(input.topic().name(), number))
            .collect(Collectors.toSet()));
    long epoch = -clock.millis();
    offsets.forEach(
        (partition, offset) ->
            client.report(
                new Report.Counted(
                    input.stream().id(),
                    Counts.NONE,
                    Findings.NONE,
                    new OffsetRange(
                        input.topic().name(),
                        input.topic().topicId().toString(),
                        partition,
                        offset,
                        offset,
                        epoch))));
    identities.accept(input.identity());
  }

  private void forgetGroupOffsets(StreamInput input, Set<TopicPartition> partitions) {
    if (input.stream().relayed()) {
      return;
    }
    try {
      Broker.await(broker.admin().deleteConsumerGroupOffsets(group(input), partitions).all());
    } catch (GroupIdNotFoundException e) {
      LoggerFactory.getLogger(OffsetWriter.class).debug("{} has never read", group(input));
    }
  }

  private void checkpoint(StreamInput input, Map<Integer, Long> offsets) {
    long series = clock.millis();
    Map<String, Checkpoint> records = new HashMap<>();
    offsets.forEach(
        (partition, offset) ->
            records.put(
                input.checkpointKey(partition),
                new Checkpoint(input.topic().name(), partition, offset, offset, series)));
    checkpoints.put(records);
    if (input.stream().relayed()) {
      // Its parsers look only as far as the oldest open transaction.
      checkpoints.refreshFully(input.stream().id().datasource());
    }
  }

  private String group(StreamInput input) {
    String datasource = input.stream().id().datasource();
    return topics.group(
        AppSpec.streamName(
            datasource,
            input.stream().relayed() ? topics.relay(datasource) : input.topic().name()));
  }
}
