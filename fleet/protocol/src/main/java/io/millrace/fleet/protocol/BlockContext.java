package io.millrace.fleet.protocol;

import com.google.common.hash.Hashing;
import io.millrace.catalog.OpenSegment;
import io.millrace.catalog.RejectFile;
import io.millrace.columns.Interval;
import io.millrace.columns.Json;
import io.millrace.columns.Partitioning;
import io.millrace.pipeline.Pipeline;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What the stages after the parser know of a pipeline.
 *
 * @param layout a hash of the listed columns; blocks merge only with others of the same
 * @param epoch see {@link OffsetRange}; 0 for a job
 * @param toSplitBy the segments' granularity, if the blocks span many, for the stage that holds
 *     them to split
 * @param rejects set if the blocks hold rejects, and no rows
 * @param open whether each interval's blocks are an open segment, which a writer builds only when
 *     its epoch is flushed
 */
public record BlockContext(
    PipelineId id,
    long layout,
    int maxRowsPerSegment,
    long publishPeriodMillis,
    @Nullable Partitioning partitioning,
    long epoch,
    @Nullable Boolean parquet,
    @Nullable String toSplitBy,
    @Nullable Rejects rejects,
    boolean open) {
  /** What rejects must share to go into one file. See {@link RejectFile}. */
  public record Rejects(RejectFile.Kind kind, RejectFile.@Nullable Rejecter rejecter) {}

  public static BlockContext ofRejects(PipelineId id, long epoch, Rejects rejects) {
    return new BlockContext(id, 0, 1, 0, null, epoch, false, null, rejects, false);
  }

  /** For a block that could not be merged, and that a replay appends. */
  public BlockContext replayedBy(PipelineId replay) {
    return new BlockContext(
        replay,
        layout,
        maxRowsPerSegment,
        publishPeriodMillis,
        null,
        0,
        parquet,
        toSplitBy,
        null,
        false);
  }

  public static BlockContext of(PipelineId id, Pipeline pipeline, Duration defaultPeriod) {
    return new BlockContext(
        id,
        Hashing.farmHashFingerprint64().hashBytes(Json.write(pipeline.schema())).asLong(),
        pipeline.tuning().maxRowsPerSegment(),
        pipeline.tuning().publishPeriodOr(defaultPeriod).toMillis(),
        pipeline.tuning().partitioning(),
        0,
        pipeline.tuning().parquet(),
        null,
        null,
        false);
  }

  public BlockContext inEpoch(long other) {
    return with(other, toSplitBy, false);
  }

  public BlockContext inOpenEpoch(long other) {
    return with(other, null, true);
  }

  /** The open segment of an interval, if these blocks have one. */
  public Optional<OpenSegment.Key> openSegment(Interval interval) {
    return open
        ? Optional.of(
            new OpenSegment.Key(
                epoch,
                interval,
                31 * layout + Objects.hash(maxRowsPerSegment, publishPeriodMillis, parquet)))
        : Optional.empty();
  }

  public BlockContext toBeSplitBy(@Nullable String granularity) {
    return with(epoch, granularity, false);
  }

  private BlockContext with(long newEpoch, @Nullable String granularity, boolean isOpen) {
    return new BlockContext(
        id,
        layout,
        maxRowsPerSegment,
        publishPeriodMillis,
        partitioning,
        newEpoch,
        parquet,
        granularity,
        rejects,
        isOpen);
  }
}
