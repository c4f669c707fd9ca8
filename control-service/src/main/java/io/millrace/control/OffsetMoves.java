package io.millrace.control;

import com.google.common.collect.Maps;
import io.millrace.fleet.Fleet;
import io.millrace.fleet.FleetClient;
import io.millrace.fleet.StreamOffsets;
import io.millrace.fleet.wire.Submission;
import io.millrace.pipeline.Source;
import jakarta.ws.rs.BadRequestException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Moves a Kafka stream to other offsets, stopping it meanwhile. What cannot be done is a bad
 * request.
 */
final class OffsetMoves {
  private final Fleet fleet;
  private final Submission stream;
  private final Source.Kafka source;
  private final List<StreamOffsets> topics;

  OffsetMoves(Fleet fleet, Submission stream) {
    if (!(fleet.specs().source(stream) instanceof Source.Kafka kafka)) {
      throw new BadRequestException(
          stream.id().datasource() + " has neither offsets nor a watermark to reset");
    }
    this.fleet = fleet;
    this.stream = stream;
    source = kafka;
    topics = StreamOffsets.of(fleet, List.of(stream));
    if (topics.isEmpty()) {
      throw new BadRequestException("the topic " + source.topics() + " does not exist");
    }
  }

  void toBounds() {
    move(Maps.toMap(topics, topic -> topic.bounds(source.fromEarliest())));
  }

  void to(SupervisorsApi.@Nullable Partitions wanted) {
    if (wanted == null
        || wanted.partitionOffsetMap() == null
        || !source.topics().equals(wanted.stream())) {
      throw new BadRequestException(
          "give partitions.partitionOffsetMap, and " + source.topics() + " as partitions.stream");
    }
    Map<String, Long> left = new TreeMap<>(wanted.partitionOffsetMap());
    Map<StreamOffsets, Map<Integer, Long>> moves = new HashMap<>();
    for (StreamOffsets topic : topics) {
      Map<Integer, Long> ends = topic.bounds(false);
      topic
          .bounds(true)
          .forEach(
              (partition, first) -> {
                String key =
                    SupervisorStatus.key(
                        source, new TopicPartition(topic.topic().name(), partition));
                if (left.containsKey(key)) {
                  Long offset = left.remove(key);
                  if (offset == null
                      || offset < first
                      || offset > ends.getOrDefault(partition, 0L)) {
                    throw new BadRequestException(
                        "partition %s has the offsets %d to %d"
                            .formatted(key, first, ends.get(partition)));
                  }
                  moves.computeIfAbsent(topic, same -> new HashMap<>()).put(partition, offset);
                }
              });
    }
    if (!left.isEmpty()) {
      throw new BadRequestException(
          source.topics() + " has no partition " + left.keySet().iterator().next());
    }
    move(moves);
  }

  private void move(Map<StreamOffsets, Map<Integer, Long>> moves) {
    FleetClient client = new FleetClient(fleet);
    client.send(stream.suspending(true));
    try {
      StreamOffsets.awaitStop(fleet, moves.keySet());
      moves.forEach(StreamOffsets::moveTo);
    } finally {
      client.send(stream.suspending(stream.suspended()));
    }
  }
}
