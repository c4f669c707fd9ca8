package io.millrace.spec;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableMap;
import io.millrace.pipeline.Tuning;
import java.util.List;
import java.util.stream.Stream;

/** Reads {@code tuningConfig}, and the keys of {@code ioConfig} that are about running. */
final class TuningSpecs {
  private static final int DEFAULT_MAX_ROWS = 5_000_000;

  /** Druid's keys that mean nothing here, under the reason why. */
  private static final ImmutableMap<String, String> NO_EFFECT =
      ImmutableMap.of(
          "the services bound their own memory",
          """
          maxRowsInMemory maxBytesInMemory skipBytesInMemoryOverheadCheck maxTotalRows \
          appendableIndexSpec intermediatePersistPeriod maxPendingPersists numPersistThreads \
          basePersistDirectory indexSpecForIntermediatePersists segmentWriteOutMediumFactory \
          maxColumnsToMerge""",
          "there are no tasks; scale the services instead",
          """
          taskCount replicas startDelay period completionTimeout autoScalerConfig idleConfig \
          stopTaskCount pollTimeout maxNumConcurrentSubTasks maxNumSubTasks splitHintSpec maxRetry \
          taskStatusCheckPeriodMs chatHandlerTimeout chatHandlerNumRetries maxNumSegmentsToMerge \
          totalNumMergeTasks workerThreads chatThreads chatRetries httpTimeout shutdownTimeout \
          offsetFetchPeriod maxAllowedLockCount pushTimeout handoffConditionTimeout \
          awaitSegmentAvailabilityTimeoutMillis""",
          "tuningConfig.publishPeriod sets how often a stream publishes",
          "taskDuration intermediateHandoffPeriod",
          "every rejected event is kept in the rejects topic",
          "logParseExceptions maxSavedParseExceptions",
          "a stream stops at a gap in its topic, and never skips it unasked",
          "resetOffsetAutomatically",
          "segments use Druid's default encodings: LZ4 and Roaring bitmaps",
          "indexSpec");

  private TuningSpecs() {}

  static Tuning read(SpecNode tuning, SpecNode io, boolean stream) {
    tuning.accept("type");
    NO_EFFECT.forEach(
        (reason, keys) -> {
          for (String key : Splitter.on(' ').split(keys)) {
            Stream.of(tuning, io)
                .filter(parent -> parent.json().has(key))
                .map(parent -> parent.get(key))
                .filter(SpecNode::isPresent)
                .forEach(node -> node.warn("has no effect: " + reason));
          }
        });
    io.refuseIfSet("dropExisting", "is not supported");
    for (String key :
        List.of(
            "lateMessageRejectionPeriod",
            "earlyMessageRejectionPeriod",
            "lateMessageRejectionStartDateTime")) {
      io.refuseIfSet(key, "is not supported: early and late events are stored");
    }
    tuning.refuseIfSet("forceGuaranteedRollup", "is not supported; use dynamic partitioning");
    return new Tuning(
        maxRows(tuning),
        io.get("appendToExisting").flag(false) || stream,
        maxRejects(tuning, stream),
        tuning.get("publishPeriod").parseIfPresent(Tuning::publishPeriod));
  }

  private static int maxRows(SpecNode tuning) {
    SpecNode partitions = tuning.get("partitionsSpec");
    SpecNode type = partitions.get("type");
    if (!type.text("dynamic").equals("dynamic")) {
      throw type.refusal("partitioning \"" + type.text() + "\" is not supported; use dynamic");
    }
    partitions.accept("maxTotalRows");
    long rows = tuning.get("maxRowsPerSegment").number(DEFAULT_MAX_ROWS, -1, Integer.MAX_VALUE);
    rows = partitions.get("maxRowsPerSegment").number(rows, -1, Integer.MAX_VALUE);
    // Druid writes -1 for "not set".
    return rows > 0 ? (int) rows : DEFAULT_MAX_ROWS;
  }

  private static long maxRejects(SpecNode tuning, boolean stream) {
    long limit = tuning.get("maxParseExceptions").number(Integer.MAX_VALUE, 0, Long.MAX_VALUE);
    if (tuning.get("reportParseExceptions").flag(false)) {
      limit = 0;
    }
    if (stream && limit < Integer.MAX_VALUE) {
      tuning.warn("a limit on parse errors has no effect: a stream keeps its rejects and goes on");
    }
    return limit < Integer.MAX_VALUE ? limit : Long.MAX_VALUE;
  }
}
