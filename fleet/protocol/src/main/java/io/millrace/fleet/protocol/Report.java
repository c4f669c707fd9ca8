package io.millrace.fleet.protocol;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import io.millrace.catalog.CommitPrecondition;
import io.millrace.catalog.Load;
import io.millrace.catalog.OpenSegment;
import io.millrace.catalog.RejectFile;
import io.millrace.catalog.SegmentFile;
import io.millrace.columns.Interval;
import io.millrace.ingest.Findings;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a stage did for one pipeline, sent in the transaction that did it. */
public sealed interface Report extends Message {
  PipelineId id();

  /** What to add to the pipeline's counters. */
  Counts counts();

  /** A job's splits are listed, and the list is sealed. */
  record Planned(
      PipelineId id,
      Counts counts,
      boolean append,
      long maxRejects,
      @Nullable Double maxRejectShare,
      @Nullable List<Interval> emptied,
      @Nullable CommitPrecondition basis,
      Load.@Nullable Plan plan)
      implements Report {}

  /** A job cannot succeed. With {@code startOver}, another attempt at it may. */
  record Failed(PipelineId id, Counts counts, String reason, boolean startOver) implements Report {
    public Failed(PipelineId id, Counts counts, String reason) {
      this(id, counts, reason, false);
    }
  }

  /**
   * An old task's counts should pass to its datasource, so that it can be forgotten.
   *
   * @param readInput false for a maintenance task
   */
  record Retired(PipelineId id, Counts counts, boolean readInput) implements Report {}

  /**
   * Input was read or parsed, or a commit was published.
   *
   * @param open the open segments that it has added rows to
   */
  record Counted(
      PipelineId id,
      Counts counts,
      Findings findings,
      @Nullable OffsetRange consumed,
      @JsonInclude(JsonInclude.Include.NON_EMPTY) List<OpenSegment.Key> open)
      implements Report {
    public Counted {
      open = requireNonNullElse(open, List.of());
    }

    public Counted(
        PipelineId id, Counts counts, Findings findings, @Nullable OffsetRange consumed) {
      this(id, counts, findings, consumed, List.of());
    }
  }

  /**
   * Asks a stream to publish what it has read.
   *
   * @param openEpoch set if only this epoch should, since one of its segments is full
   * @param ticket by which its sender finds the answer in {@link LiveStream.Requests}
   */
  record Publish(PipelineId id, Counts counts, @Nullable Long openEpoch, long ticket)
      implements Report {
    public Publish(PipelineId id, Counts counts, @Nullable Long openEpoch) {
      this(id, counts, openEpoch, 0);
    }
  }

  /** The payload is an edit of the catalog, as compressed JSON. */
  record Proposed(PipelineId id, Counts counts) implements Report {}

  /** An edit was not made, and so its task has ended. */
  record Refused(PipelineId id, Counts counts, String reason) implements Report {}

  /**
   * A task's staged rows changed.
   *
   * @param held the events that it now holds for the pipeline
   * @param files the segments that it uploaded
   * @param rejects an earlier release's report has none
   * @param epoch that of the rows that came or went
   * @param open the open segment that the files were made of
   */
  record Held(
      PipelineId id,
      Counts counts,
      Hop hop,
      int partition,
      long held,
      List<SegmentFile> files,
      @JsonSetter(nulls = Nulls.AS_EMPTY) List<RejectFile> rejects,
      long epoch,
      OpenSegment.@Nullable Key open)
      implements Report {}
}
