package io.millrace.fleet.inputs;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.millrace.catalog.Positions;
import io.millrace.fleet.kafka.Broker;
import io.millrace.fleet.kafka.Gap;
import io.millrace.fleet.kafka.Table;
import io.millrace.fleet.protocol.Checkpoint;
import io.millrace.fleet.protocol.Identity;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;

/**
 * Remembers which topic each stream has under a name. Nothing can tell whether a deleted topic had
 * been read to its end, so a stream goes on in a new one only when it is told to.
 */
public final class TopicIdentities {
  private final Table<Identity> identities;
  private final Table<Checkpoint> checkpoints;

  /** A topic that a datasource reads, as its cluster describes it now. */
  public record Input(String datasource, Broker cluster, TopicDescription topic) {
    private String key() {
      return datasource + "/" + topic.name();
    }

    private String id() {
      return topic.topicId().toString();
    }

    private boolean hasId() {
      return !Uuid.ZERO_UUID.equals(topic.topicId());
    }

    private Landmarks landmarks() {
      return new Landmarks(cluster, topic);
    }

    private String checkpointKey(String topicId, int partition) {
      return Checkpoint.key(
          Checkpoint.scope(datasource, topicId), new TopicPartition(topic.name(), partition));
    }
  }

  public TopicIdentities(Table<Identity> identities, Table<Checkpoint> checkpoints) {
    this.identities = identities;
    this.checkpoints = checkpoints;
  }

  /** Throws unless the stream may read the topic. Every reader calls this before it starts. */
  public void requireSame(Input input) {
    Optional<Map<Integer, Long>> left = leftAt(input);
    if (left.isPresent()) {
      String name = input.topic.name();
      List<String> places = new ArrayList<>();
      left.get()
          .forEach(
              (number, next) -> places.add("offset %d of %s-%d".formatted(next, name, number)));
      throw new IllegalStateException(
          "the topic %s was deleted and created again; any events that it had from %s on were never read (to go on from the start of the new one, use %s)"
              .formatted(
                  name,
                  places.isEmpty() ? "its start" : String.join(", ", places),
                  Gap.resetCommand(input.datasource, Map.of(new TopicPartition(name, 0), 0L))));
    }
  }

  /** If the topic has taken the place of the stream's own, where the stream had got to in that. */
  public Optional<Map<Integer, Long>> leftAt(Input input) {
    Identity.OfTopic known = known(input);
    if (isSame(input, known)) {
      return Optional.empty();
    }
    Map<Integer, Long> offsets = new TreeMap<>();
    checkpoints
        .refresh()
        .forEach(
            (key, at) -> {
              if (key.equals(input.checkpointKey(known.topicId(), at.partition()))) {
                offsets.put(at.partition(), at.next());
              }
            });
    return Optional.of(offsets);
  }

  /** Notes a topic that has appeared, and keeps the landmarks of one without an id recent. */
  public void watch(Input input) {
    if (input.hasId() && identities.values().containsKey(input.key())) {
      return;
    }
    Identity.OfTopic known = known(input);
    // Looking first and checking then, no landmark of a new topic can be taken for the old one's.
    Identity.OfTopic now = identify(input);
    if (!now.equals(known) && isSame(input, known)) {
      identities.put(Map.of(input.key(), now));
    }
  }

  /** Makes the topic the stream's own. */
  public void accept(Input input) {
    identities.put(Map.of(input.key(), identify(input)));
  }

  /** Says that the stream's own topic is the one that its published offsets are of. */
  public void restore(Input input, Positions published) {
    String topicId = requireNonNull(published.topicId());
    Map<String, Checkpoint> places = new HashMap<>();
    published
        .offsets()
        .forEach(
            (partition, next) ->
                places.put(
                    input.checkpointKey(topicId, partition),
                    new Checkpoint(published.topic(), partition, next, next, 0)));
    checkpoints.put(places);
    identities.put(Map.of(input.key(), new Identity.OfTopic(topicId, Map.of())));
  }

  private Identity.OfTopic known(Input input) {
    if (identities.refresh().get(input.key()) instanceof Identity.OfTopic known) {
      return known;
    }
    checkpointIdlePartitions(input);
    Identity.OfTopic first = identify(input);
    identities.put(Map.of(input.key(), first));
    return first;
  }

  /**
   * Format 1 has no identities, and no checkpoint for a partition that never brought an event. Its
   * start may have been deleted before the stream began, and would now seem to be a gap.
   */
  private void checkpointIdlePartitions(Input input) {
    Map<String, Checkpoint> known = checkpoints.refreshFully(input.datasource);
    Set<TopicPartition> all = Broker.partitions(input.topic);
    Set<TopicPartition> unread =
        Sets.filter(
            all, each -> !known.containsKey(input.checkpointKey(input.id(), each.partition())));
    if (unread.isEmpty() || unread.equals(all)) {
      return;
    }
    Map<TopicPartition, Long> ends = input.cluster.offsets(unread, OffsetSpec.latest());
    Map<String, Checkpoint> idle = new HashMap<>();
    Maps.difference(input.cluster.offsets(unread, OffsetSpec.earliest()), ends)
        .entriesInCommon()
        .forEach(
            (partition, end) ->
                idle.put(
                    input.checkpointKey(input.id(), partition.partition()),
                    new Checkpoint(partition.topic(), partition.partition(), end, end, 0)));
    checkpoints.put(idle);
  }

  private static Identity.OfTopic identify(Input input) {
    return new Identity.OfTopic(input.id(), input.hasId() ? Map.of() : input.landmarks().latest());
  }

  private static boolean isSame(Input input, Identity.OfTopic known) {
    return known.topicId().equals(input.id())
        && (known.landmarks().isEmpty() || input.landmarks().agreeWith(known.landmarks()));
  }
}
