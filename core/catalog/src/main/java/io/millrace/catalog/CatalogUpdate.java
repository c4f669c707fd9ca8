package io.millrace.catalog;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import io.millrace.columns.Interval;
import java.util.List;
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

  /** The files that were uploaded for it. */
  default List<SegmentFile> uploads() {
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
