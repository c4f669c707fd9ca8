package io.millrace.catalog;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import io.millrace.columns.Interval;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a commit is asked to do. The names are part of the wire format. */
@JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME, property = "type")
public sealed interface CatalogUpdate {
  /** Adds files, and moves a stream's positions past their events. */
  record Append(List<SegmentFile> files, List<Positions> positions) implements CatalogUpdate {}

  /**
   * Hides the old data of each interval that has one of the files, and of the {@code emptied} ones.
   *
   * @param appendedSince the paths that were appended while the files were being made, which stay
   */
  record Replace(List<SegmentFile> files, List<String> appendedSince, List<Interval> emptied)
      implements CatalogUpdate {}

  /** A job's {@link Append} or {@link Replace}, which is made only if what it read still stands. */
  record Based(CatalogUpdate edit, CommitPrecondition basis) implements CatalogUpdate {}

  /**
   * A stream's rows, with its rejects. Earlier rejects of the same offsets no longer count.
   *
   * @param read in the order in which it was read
   * @param filled which of the files are open segments'
   * @param stillOpen the epochs whose open segments are yet to be published. Any other's are given
   *     up
   */
  record Streamed(
      Append rows,
      List<RejectFile> rejects,
      List<Inputs.Offsets> read,
      List<Filled> filled,
      Set<Long> stillOpen)
      implements CatalogUpdate {
    public Streamed {
      // An earlier release's have neither.
      filled = requireNonNullElse(filled, List.of());
      stillOpen = requireNonNullElse(stillOpen, Set.of());
    }

    /** For a stream with no open segments. */
    public Streamed(Append rows, List<RejectFile> rejects, List<Inputs.Offsets> read) {
      this(rows, rejects, read, List.of(), Set.of());
    }
  }

  /** The files that were made of an open segment. */
  record Filled(OpenSegment.Key key, List<String> paths) {}

  /** Gives ids to those of the open segments that have none. */
  record Allot(List<OpenSegment.Key> keys) implements CatalogUpdate {}

  /** Forgets open segments whose files Druid now serves. */
  record HandOff(List<OpenSegment.Key> keys) implements CatalogUpdate {}

  /** A job's {@link Append}, {@link Replace} or {@link Based}, with its rejects. */
  record Loaded(CatalogUpdate rows, List<RejectFile> rejects, Load.Plan plan)
      implements CatalogUpdate {}

  /** Lists the rejects of a job that failed, in place of those of the last that did. */
  record Failed(List<RejectFile> rejects) implements CatalogUpdate {}

  /** Swaps the rejects that a replay read for what it made of them, unless they have changed. */
  record Replay(
      List<SegmentFile> files, List<RejectFile> rejects, CommitPrecondition.Replayed basis)
      implements CatalogUpdate {}

  /** Deletes for good the files of rejects that were written before a time: one job's, or all. */
  record DeleteRejects(long before, @Nullable String job) implements CatalogUpdate {
    public boolean covers(RejectFile file) {
      return file.time() < before && (job == null || job.equals(file.whose().job()));
    }
  }

  /** Swaps some of {@link Tidying#mergeableRejects} for one file with the same rejects. */
  record MergeRejects(List<RejectFile> inputs, RejectFile output) implements CatalogUpdate {}

  /**
   * Takes in, once, the rejects that an earlier release kept in a topic.
   *
   * @param swaps what the changes of these numbers did to them
   */
  record ImportRejects(
      List<RejectFile> listed, List<Load> loads, Map<Long, Change.RejectSwap> swaps)
      implements CatalogUpdate {}

  /** Has the next incremental pull read the whole query. */
  record ForgetWatermark() implements CatalogUpdate {}

  /** Swaps files for others with the same rows, unless the first are no longer what is served. */
  record Rewrite(List<Swap> swaps, boolean background) implements CatalogUpdate {}

  /** The files of one region, before and after. */
  record Swap(Interval region, List<Served> inputs, List<SegmentFile> outputs) {}

  /**
   * Some segments.
   *
   * @param ids Druid's identifiers; with none, all that the interval holds
   * @param whole whether a segment that reaches out of the interval is left alone, or cut
   */
  record Choice(Interval interval, List<String> ids, boolean whole) {}

  /** Hides rows. */
  record Drop(Choice choice) implements CatalogUpdate {}

  /** Shows dropped rows again. */
  record Restore(Choice choice) implements CatalogUpdate {}

  /** Undoes a change or, with no number, the latest. */
  record Rollback(@Nullable Long change) implements CatalogUpdate {}

  /** Deletes the hidden files of an interval now. */
  record Kill(Interval interval) implements CatalogUpdate {}

  /** Drops what the rules say, and deletes hidden files that have been kept for long enough. */
  record Tidy(long keepReplacedMillis, long keepMergedMillis) implements CatalogUpdate {}

  /** Deletes those of the files that the catalog does not refer to. */
  record Sweep(List<String> paths) implements CatalogUpdate {}

  /** Replaces the retention rules, and applies them. */
  record SetRules(List<Rule> rules) implements CatalogUpdate {}

  /** Records a stream's spec. */
  record NoteSpec(SpecVersion spec) implements CatalogUpdate {}

  /** Records where a stream starts, for the partitions that have no position yet. */
  record NoteStart(Positions positions) implements CatalogUpdate {}

  /** Takes over the segments that Druid had at some time, and its supervisor's offsets. */
  record Adopt(List<Segment> segments, List<Positions> positions, long time)
      implements CatalogUpdate {}

  /** Changes nothing. It makes a fleet aware of a datasource that deep storage already has. */
  record Open() implements CatalogUpdate {}

  /** The paths of all that was uploaded for it. */
  default List<String> uploadedPaths() {
    return Stream.concat(
            uploads().stream().map(SegmentFile::path),
            uploadedRejects().stream().map(RejectFile::path))
        .toList();
  }

  /** The files of rejects that were uploaded for it. */
  default List<RejectFile> uploadedRejects() {
    if (this instanceof Streamed streamed) {
      return streamed.rejects;
    }
    if (this instanceof Loaded loaded) {
      return loaded.rejects;
    }
    if (this instanceof Failed failed) {
      return failed.rejects;
    }
    return this instanceof Replay replay ? replay.rejects : List.of();
  }

  /** The segments that were uploaded for it. */
  default List<SegmentFile> uploads() {
    if (this instanceof Streamed streamed) {
      return streamed.rows.files;
    }
    if (this instanceof Loaded loaded) {
      return loaded.rows.uploads();
    }
    if (this instanceof Replay replay) {
      return replay.files;
    }
    if (this instanceof Based based) {
      return based.edit.uploads();
    }
    if (this instanceof Append append) {
      return append.files;
    }
    if (this instanceof Replace replace) {
      return replace.files;
    }
    return this instanceof Rewrite rewrite
        ? rewrite.swaps.stream().flatMap(swap -> swap.outputs.stream()).toList()
        : List.of();
  }
}
