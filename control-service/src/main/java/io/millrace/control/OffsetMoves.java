package io.millrace.control;

import com.google.common.collect.Maps;
import io.millrace.catalog.Positions;
import io.millrace.fleet.admin.OffsetWriter;
import io.millrace.fleet.client.FleetClient;
import io.millrace.fleet.client.Specs;
import io.millrace.fleet.inputs.StreamInput;
import io.millrace.fleet.inputs.StreamOffsets;
import io.millrace.fleet.protocol.OffsetMove;
import io.millrace.fleet.protocol.StreamSpec;
import io.millrace.fleet.stage.Problems;
import io.millrace.fleet.upgrade.RejectsUpgrade;
import io.millrace.pipeline.Source;
import jakarta.inject.Singleton;
import jakarta.ws.rs.BadRequestException;
import jakarta.ws.rs.ClientErrorException;
import jakarta.ws.rs.core.Response;
import java.time.Clock;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Moves a Kafka stream to other offsets, stopping it meanwhile. What cannot be done is a bad
 * request.
 *
 * <p>The record that suspends the stream also says where it is going, so any replica can finish a
 * move that a crash has cut short.
 */
@Singleton
public final class OffsetMoves {
  /** Well over the wait for a stream's readers to stop. */
  private static final Duration CLAIM = Duration.ofMinutes(2);

  static final Duration PERIOD = Duration.ofSeconds(2);

  private static final String SUBJECT = "offset move of ";

  private final Specs specs;
  private final Problems problems;
  private final Clock clock;
  private final StreamOffsets offsets;
  private final FleetClient client;
  private final OffsetWriter offsetWriter;
  private final RejectsUpgrade upgrade;

  OffsetMoves(
      Specs specs,
      Problems problems,
      Clock clock,
      StreamOffsets offsets,
      FleetClient client,
      OffsetWriter offsetWriter,
      RejectsUpgrade upgrade) {
    this.upgrade = upgrade;
    this.specs = specs;
    this.problems = problems;
    this.clock = clock;
    this.offsets = offsets;
    this.client = client;
    this.offsetWriter = offsetWriter;
  }

  /** Finishes the moves whose claims have run out. One that fails holds up no other. */
  void finishAbandoned() {
    for (StreamSpec listed : Specs.streamsOf(specs.recent(PERIOD))) {
      if (listed.state() instanceof OffsetMove) {
        // Finishing the one before took time.
        finishIfAbandoned(latest(listed));
      } else {
        problems.clear(SUBJECT + listed.id().datasource());
      }
    }
  }

  private void finishIfAbandoned(StreamSpec stream) {
    if (stream.state() instanceof OffsetMove move && clock.millis() > move.claimedUntil()) {
      try {
        move(stream, inputs(stream), Map.of());
      } catch (RuntimeException e) {
        problems.report(
            SUBJECT + stream.id().datasource(),
            Problems.describe(e)
                + "; waiting to try again. To give the move up, resume the stream");
      }
    }
  }

  void toBounds(StreamSpec stream) {
    List<StreamInput> topics = inputs(stream);
    move(stream, topics, Maps.toMap(topics, topic -> topic.bounds(source(stream).fromEarliest())));
  }

  void to(StreamSpec stream, SupervisorsApi.@Nullable Partitions wanted) {
    Source.Kafka source = source(stream);
    List<StreamInput> topics = inputs(stream);
    if (wanted == null
        || wanted.partitionOffsetMap() == null
        || !source.topics().equals(wanted.stream())) {
      throw new BadRequestException(
          "give partitions.partitionOffsetMap, and " + source.topics() + " as partitions.stream");
    }
    Map<String, Long> left = new TreeMap<>(wanted.partitionOffsetMap());
    Map<StreamInput, Map<Integer, Long>> moves = new HashMap<>();
    for (StreamInput topic : topics) {
      Map<Integer, Long> ends = topic.bounds(false);
      topic
          .bounds(true)
          .forEach(
              (partition, first) -> {
                String named = topic.topic().name() + ":" + partition;
                String key =
                    left.containsKey(named) || source.isPattern()
                        ? named
                        : String.valueOf(partition);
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
    move(stream, topics, moves);
  }

  private Source.Kafka source(StreamSpec stream) {
    if (specs.source(stream) instanceof Source.Kafka kafka) {
      return kafka;
    }
    throw new BadRequestException(
        stream.id().datasource() + " has neither offsets nor a watermark to reset");
  }

  private List<StreamInput> inputs(StreamSpec stream) {
    Source.Kafka source = source(stream);
    List<StreamInput> topics = offsets.inputs(List.of(stream));
    if (topics.isEmpty()) {
      throw new BadRequestException("the topic " + source.topics() + " does not exist");
    }
    return topics;
  }

  private void move(
      StreamSpec stream, List<StreamInput> topics, Map<StreamInput, Map<Integer, Long>> wanted) {
    OffsetMove unfinished = stream.state() instanceof OffsetMove begun ? begun : null;
    if (unfinished == null) {
      requireRejectsListed(stream.id().datasource());
    }
    Map<StreamInput, Positions> moves = new HashMap<>();
    for (StreamInput topic : topics) {
      for (Positions earlier : unfinished == null ? List.<Positions>of() : unfinished.to()) {
        if (earlier.equals(topic.positions(earlier.offsets()))) {
          moves.put(topic, earlier);
        }
      }
    }
    wanted.forEach(
        (topic, offsets) -> moves.merge(topic, topic.positions(offsets), Positions::updatedBy));
    OffsetMove move =
        new OffsetMove(
            List.copyOf(moves.values()),
            unfinished == null ? !stream.suspended() : unfinished.resume(),
            UUID.randomUUID().toString(),
            clock.instant().plus(CLAIM).toEpochMilli());
    client.setState(stream, move);
    try {
      offsetWriter.awaitStop(moves.keySet());
    } catch (RuntimeException e) {
      // Only a move of which nothing was written can be called off.
      if (unfinished == null) {
        end(stream, move);
      }
      throw e;
    }
    if (!holds(stream, move)) {
      throw new ClientErrorException(
          "another order for " + stream.id().datasource() + " has taken the place of this one",
          Response.Status.CONFLICT);
    }
    moves.forEach((topic, positions) -> offsetWriter.moveTo(topic, positions.offsets()));
    end(stream, move);
  }

  /** Only rejects that the catalog lists can give way to a second reading of their offsets. */
  private void requireRejectsListed(String datasource) {
    if (!upgrade.await(datasource)) {
      throw new ClientErrorException(
          "wait for the rejects of " + datasource + " to be moved into its catalog",
          Response.Status.CONFLICT);
    }
  }

  private void end(StreamSpec stream, OffsetMove move) {
    if (holds(stream, move)) {
      client.setState(stream, move.resume() ? StreamSpec.RUNNING : StreamSpec.SUSPENDED);
    }
  }

  /** Of two that claim a stream at once, the later one goes on. */
  private boolean holds(StreamSpec stream, OffsetMove move) {
    return move.equals(latest(stream).state());
  }

  private StreamSpec latest(StreamSpec stream) {
    return specs.stream(stream.id().datasource()).orElseThrow();
  }
}
