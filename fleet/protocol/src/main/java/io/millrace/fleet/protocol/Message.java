package io.millrace.fleet.protocol;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import io.millrace.chunk.Chunk;
import io.millrace.chunk.Split;
import io.millrace.columns.Interval;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * The header of a record on one of the fleet's work topics. Its class name is part of the format.
 */
@JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME, property = "type")
public sealed interface Message
    permits StoredSpec,
        Report,
        Message.Plan,
        Message.Lane,
        Message.RawChunk,
        Message.Bundle,
        Message.Packed,
        Message.Run,
        Message.Tick,
        Message.Flush,
        Message.Audit,
        Message.Audited,
        Message.StorageWork,
        Message.Written {

  /**
   * Splits that a job reads one after another. A connector reads some, and sends itself the rest.
   *
   * @param place how far the first of them has been read
   * @param bytesCounted how much of its size the ledger already shows as read
   */
  record Lane(PipelineId id, List<Split> splits, Chunk.Place place, long bytesCounted, int shards)
      implements Message {}

  /** The payload is part of a file. */
  record RawChunk(PipelineId id, String file, int ordinal, Chunk.Place place, int shards)
      implements Message {}

  /**
   * The payload is the frames of several small {@link RawChunk}s of one job, each after its length.
   */
  record Bundle() implements Message {}

  /** Asks a connector to list a job's splits. It sends this to itself until it has. */
  record Plan(PipelineId id) implements Message {}

  /**
   * The payload is one poll of a user's partition.
   *
   * @param origin set if it was relayed from another cluster; otherwise it never leaves the process
   */
  record Packed(int count, long nextOffset, Lag lag, @Nullable Origin origin) implements Message {
    /** A partition, and the offset that the poll began at. */
    public record Origin(String topic, String topicId, int partition, long from) {
      public TopicPartition source() {
        return new TopicPartition(topic, partition);
      }
    }

    /** How the partition stood after the poll. */
    public enum Lag {
      LIVE,
      BEHIND,
      /** By so much that the rows would overfill an open segment. */
      FAR_BEHIND,
      JUST_CAUGHT_UP
    }
  }

  /**
   * The payload is a column block, whose rows all lie in the interval: one segment's, unless the
   * flow is yet to be split.
   */
  record Run(
      BlockContext flow,
      Interval interval,
      int rows,
      int columns,
      long events,
      Deadline deadline,
      @Nullable LiveOrigin live)
      implements Message {
    /** One that no realtime server holds. */
    public Run(
        BlockContext flow,
        Interval interval,
        int rows,
        int columns,
        long events,
        Deadline deadline) {
      this(flow, interval, rows, columns, events, deadline, null);
    }

    public Run from(@Nullable LiveOrigin origin) {
      return new Run(flow, interval, rows, columns, events, deadline, origin);
    }
  }

  /** A task's timer asks it to act. */
  record Tick() implements Message {}

  /**
   * Pass a pipeline's blocks on now, as when all of a job's have arrived, or throw them away.
   *
   * @param openEpoch set if it is for an epoch with open segments, and null if for all but such
   *     segments' blocks
   */
  record Flush(PipelineId id, boolean discard, @Nullable Long openEpoch) implements Message {
    public Flush(PipelineId id, boolean discard) {
      this(id, discard, null);
    }

    public boolean covers(BlockContext blocks) {
      return openEpoch == null ? !blocks.open() : blocks.epoch() == openEpoch;
    }
  }

  /**
   * Asks a task to answer once it has read everything that was sent to it before.
   *
   * @param coordinator the partition of the reports that the answer goes to
   */
  record Audit(long audit, int coordinator) implements Message {}

  /**
   * The answer to an audit.
   *
   * @param held the events that the task holds, by pipeline key
   * @param epochs those of the streams' blocks that it holds
   */
  record Audited(long audit, Hop hop, int partition, Map<String, Long> held, Set<EpochId> epochs)
      implements Message {
    public Audited {
      // Format 1 has none. Its answers are to audits that ended with their writer.
      epochs = requireNonNullElse(epochs, Set.of());
    }
  }

  /** What a coordinator has decided to do in deep storage. */
  sealed interface StorageWork extends Message {
    String datasource();
  }

  /** The payload is a manifest, as compressed JSON. */
  record Commit(PipelineId id, Counts counts) implements StorageWork {
    @Override
    public String datasource() {
      return id.datasource();
    }
  }

  /** Uploads of a failed job, to be deleted. */
  record Abandon(String datasource, List<String> paths) implements StorageWork {}

  /** The {@link StorageWork} at an offset of the reports is done. It may be said more than once. */
  record Written(String datasource, long offset, Counts counts) implements Message {}
}
