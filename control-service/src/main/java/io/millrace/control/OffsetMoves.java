package io.millrace.control;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import io.millrace.catalog.Positions;
import io.millrace.fleet.Fleet;
import io.millrace.fleet.client.FleetClient;
import io.millrace.fleet.inputs.StreamInput;
import io.millrace.fleet.process.Problems;
import io.millrace.fleet.protocol.OffsetMove;
import io.millrace.fleet.protocol.StoredSpec;
import io.millrace.pipeline.Source;
import jakarta.ws.rs.BadRequestException;
import jakarta.ws.rs.ClientErrorException;
import jakarta.ws.rs.core.Response;
import java.time.Duration;
import java.time.Instant;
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
final class OffsetMoves {
  /** Well over the wait for a stream's readers to stop. */
  private static final Duration CLAIM = Duration.ofMinutes(2);

  private static final String SUBJECT = "offset move of ";

  private final Fleet fleet;
  private final StoredSpec stream;
  private final Source.Kafka source;
  private final List<StreamInput> topics;

  OffsetMoves(Fleet fleet, StoredSpec stream) {
    if (!(fleet.specs().source(stream) instanceof Source.Kafka kafka)) {
      throw new BadRequestException(
          stream.id().datasource() + " has neither offsets nor a watermark to reset");
    }
    this.fleet = fleet;
    this.stream = stream;
    source = kafka;
    topics = fleet.streamOffsets().inputs(List.of(stream));
    if (topics.isEmpty()) {
      throw new BadRequestException("the topic " + source.topics() + " does not exist");
    }
  }

  /** Finishes the moves whose claims have run out. One that fails holds up no other. */
  static void finishAbandoned(Fleet fleet) {
    for (StoredSpec listed : List.copyOf(fleet.specs().refresh())) {
      if (listed.move() != null) {
        // Finishing the one before took time.
        finishIfAbandoned(fleet, latest(fleet, listed));
      } else if (!listed.id().isJob()) {
        fleet.problems().clear(SUBJECT + listed.id().datasource());
      }
    }
  }

  private static void finishIfAbandoned(Fleet fleet, StoredSpec stream) {
    OffsetMove move = stream.move();
    if (move != null && System.currentTimeMillis() > move.claimedUntil()) {
      try {
        new OffsetMoves(fleet, stream).move(Map.of());
      } catch (RuntimeException e) {
        fleet
            .problems()
            .report(
                SUBJECT + stream.id().datasource(),
                Problems.describe(e)
                    + "; waiting to try again. To give the move up, resume the stream");
      }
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
    move(moves);
  }

  private void move(Map<StreamInput, Map<Integer, Long>> wanted) {
    OffsetMove unfinished = stream.move();
    if (unfinished == null) {
      requireNoReplay();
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
            Instant.now().plus(CLAIM).toEpochMilli());
    new FleetClient(fleet).send(stream.moving(move));
    try {
      fleet.offsetWriter().awaitStop(moves.keySet());
    } catch (RuntimeException e) {
      // Only a move of which nothing was written can be called off.
      if (unfinished == null) {
        end(move);
      }
      throw e;
    }
    if (!holds(move)) {
      throw new ClientErrorException(
          "another order for " + stream.id().datasource() + " has taken the place of this one",
          Response.Status.CONFLICT);
    }
    moves.forEach((topic, positions) -> fleet.offsetWriter().moveTo(topic, positions.offsets()));
    end(move);
  }

  /** It may store rejects that the stream would then read again. */
  private void requireNoReplay() {
    String datasource = stream.id().datasource();
    if (new FleetClient(fleet)
            .accounts(each -> each.id().isReplay() && each.id().datasource().equals(datasource))
            .stream()
            .anyMatch(replay -> !requireNonNull(replay.job()).isOver())) {
      throw new ClientErrorException(
          "wait for the replay of the rejects of " + datasource + " to end",
          Response.Status.CONFLICT);
    }
  }

  private void end(OffsetMove move) {
    if (holds(move)) {
      new FleetClient(fleet).send(stream.suspending(!move.resume()));
    }
  }

  /** Of two that claim a stream at once, the later one goes on. */
  private boolean holds(OffsetMove move) {
    return move.equals(latest(fleet, stream).move());
  }

  private static StoredSpec latest(Fleet fleet, StoredSpec stream) {
    fleet.specs().refresh();
    return fleet.specs().submission(stream.id());
  }
}
