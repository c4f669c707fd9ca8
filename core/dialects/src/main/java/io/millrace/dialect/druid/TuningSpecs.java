package io.millrace.dialect.druid;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableMap;
import io.millrace.columns.Interval;
import io.millrace.druid.Sizes;
import io.millrace.druid.time.Times;
import io.millrace.pipeline.Columns;
import io.millrace.pipeline.Lateness;
import io.millrace.pipeline.Limits;
import io.millrace.pipeline.RateLimit;
import io.millrace.pipeline.TimeBuckets;
import io.millrace.pipeline.Tuning;
import io.millrace.spec.SpecNode;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads {@code tuningConfig}, and the keys of {@code ioConfig} that are about running. */
public final class TuningSpecs {
  private static final long DEFAULT_SPLIT_BYTES = 256 << 20;
  private static final Duration DEFAULT_WINDOW = Duration.ofMinutes(10);

  /** Druid's keys that mean nothing here, under the reason why. */
  private static final ImmutableMap<String, String> NO_EFFECT =
      ImmutableMap.of(
          "the services bound their own memory",
          """
          maxRowsInMemory maxBytesInMemory skipBytesInMemoryOverheadCheck maxTotalRows \
          appendableIndexSpec intermediatePersistPeriod maxPendingPersists numPersistThreads \
          basePersistDirectory indexSpecForIntermediatePersists segmentWriteOutMediumFactory \
          maxColumnsToMerge rowFlushBoundary bufferSize useCombiner combineText""",
          "there are no tasks; scale the services instead",
          """
          taskCount replicas startDelay period completionTimeout autoScalerConfig idleConfig \
          stopTaskCount pollTimeout maxNumConcurrentSubTasks maxNumSubTasks maxRetry \
          taskStatusCheckPeriodMs chatHandlerTimeout chatHandlerNumRetries maxNumSegmentsToMerge \
          totalNumMergeTasks workerThreads chatThreads chatRetries httpTimeout shutdownTimeout \
          offsetFetchPeriod maxAllowedLockCount pushTimeout handoffConditionTimeout \
          awaitSegmentAvailabilityTimeoutMillis persistThreadPriority mergeThreadPriority \
          publishTimeout alertTimeout lagAggregator emitTimeLagMetrics chatAsync releaseLocksOnHandoff \
          repartitionTransitionDuration configOverrides""",
          "there is no Hadoop job",
          """
          jobProperties workingPath leaveIntermediate cleanupOnFailure overwriteFiles \
          numBackgroundPersistThreads useYarnRMJobStatusFallback allowedHadoopPrefix ignoreInvalidRows""",
          "the catalog gives each segment its version and partition number",
          "versioningPolicy shardSpec shardSpecs forceExtendableShardSpecs version useExplicitVersion",
          "segments are always written in format 9",
          "buildV9Directly",
          "tuningConfig.publishPeriod sets how often a stream publishes",
          "taskDuration intermediateHandoffPeriod",
          "every rejected event is kept as a reject",
          "logParseExceptions maxSavedParseExceptions",
          "a stream stops at a gap in its topic, and never skips it unasked",
          "resetOffsetAutomatically skipOffsetGaps skipSequenceNumberAvailabilityCheck",
          "segments use Druid's default encodings: LZ4 and Roaring bitmaps",
          "indexSpec");

  private TuningSpecs() {}

  public static Tuning read(
      SpecNode tuning, SpecNode io, Columns columns, TimeBuckets buckets, boolean stream) {
    warnOfIdleKeys(tuning, io);
    SpecNode dedup = tuning.setting("dedupColumn");
    if (!tuning.context().stored && !dedup.text("").isEmpty()) {
      throw dedup.refusal("is not supported; remove it, and every repeated event will be stored");
    }
    PartitionSpecs partitions = new PartitionSpecs(tuning);
    boolean append = io.get("appendToExisting").flag(false) || stream;
    return new Tuning(
        partitions.maxRows(),
        append,
        emptied(io, buckets, append),
        maxRejects(tuning, stream),
        tuning.setting("publishPeriod").parseIfPresent(Tuning::publishPeriod),
        partitions.partitioning(columns, stream),
        lateness(tuning, io),
        limits(tuning.setting("limits")),
        splitBytes(tuning.setting("splitHintSpec")),
        null,
        RateLimit.FREE,
        parquet(tuning),
        tuning.setting("live").flag(true));
  }

  public static @Nullable Boolean parquet(SpecNode tuning) {
    SpecNode wanted = tuning.setting("parquet");
    return wanted.isPresent() ? wanted.flag(false) : null;
  }

  private static long splitBytes(SpecNode hint) {
    hint.accept("type", "maxNumFiles", "maxInputSegmentBytesPerTask", "maxNumSegments");
    return requireNonNullElse(
        hint.setting("maxSplitSize").parseIfPresent(Sizes::bytes), DEFAULT_SPLIT_BYTES);
  }

  public static void warnOfIdleKeys(SpecNode... parents) {
    parents[0].accept("type");
    NO_EFFECT.forEach(
        (reason, keys) -> {
          for (String key : Splitter.on(' ').split(keys)) {
            Stream.of(parents)
                .map(parent -> parent.setting(key))
                .filter(SpecNode::isPresent)
                .forEach(node -> node.warn("has no effect: " + reason));
          }
        });
  }

  /** The intervals that {@code dropExisting} empties. */
  private static List<Interval> emptied(SpecNode io, TimeBuckets buckets, boolean append) {
    SpecNode drop = io.get("dropExisting");
    if (!drop.flag(false)) {
      return List.of();
    }
    if (append || buckets.intervals().isEmpty()) {
      throw drop.refusal(
          append
              ? "cannot be set for a stream, or together with appendToExisting"
              : "needs intervals in the granularitySpec");
    }
    return buckets.intervals();
  }

  private static Lateness lateness(SpecNode tuning, SpecNode io) {
    SpecNode period = tuning.get("windowPeriod");
    Duration window = requireNonNullElse(period.parseIfPresent(Times::period), DEFAULT_WINDOW);
    SpecNode policy = tuning.get("rejectionPolicy").get("type");
    return switch (policy.oneOf("none", "test", "serverTime", "messageTime")) {
      case "serverTime" -> new Lateness(window, window, null, false);
      case "messageTime" -> new Lateness(window, null, null, true);
      default -> {
        if (period.isPresent()) {
          period.warn(
              "has no effect: no rejectionPolicy uses it, so events of any time are stored");
        }
        yield new Lateness(
            io.get("lateMessageRejectionPeriod").parseIfPresent(Times::period),
            io.get("earlyMessageRejectionPeriod").parseIfPresent(Times::period),
            io.get("lateMessageRejectionStartDateTime").parseIfPresent(Times::instant),
            false);
      }
    };
  }

  private static Limits limits(SpecNode spec) {
    Limits usual = Limits.DEFAULT;
    return new Limits(
        (int) spec.get("eventBytes").number(usual.eventBytes(), 1, Limits.MAX_EVENT_BYTES),
        (int) spec.get("depth").number(usual.depth(), 1, 500),
        (int) spec.get("columns").number(usual.columns(), 1, 5_000),
        spec.get("decompressedBytes").number(usual.decompressedBytes(), 1, Long.MAX_VALUE),
        Duration.ofMillis(spec.get("regexMillis").number(usual.regexTime().toMillis(), 1, 5_000)));
  }

  private static long maxRejects(SpecNode tuning, boolean stream) {
    long limit = tuning.setting("maxParseExceptions").number(Integer.MAX_VALUE, 0, Long.MAX_VALUE);
    if (tuning.setting("reportParseExceptions").flag(false)) {
      limit = 0;
    }
    if (stream && limit < Integer.MAX_VALUE) {
      tuning.warn("a limit on parse errors has no effect: a stream keeps its rejects and goes on");
    }
    return limit < Integer.MAX_VALUE ? limit : Long.MAX_VALUE;
  }
}
