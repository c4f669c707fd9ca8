package io.millrace.catalog;

import io.millrace.columns.Interval;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One atomic commit to a datasource, or as a snapshot the sum of all so far.
 *
 * @param number counts a datasource's commits from 1, with no gaps
 * @param job the task that made it; null for a stream and for upkeep
 * @param segments what it lists
 */
public record Manifest(
    int format,
    String datasource,
    long number,
    @Nullable String job,
    List<Segment> segments,
    @Nullable Notes notes) {
  /**
   * Format 1 had no notes. In format 2, changes had no watermarks. Format 3 had no rejects, and
   * format 4 no open segments.
   */
  public static final int FORMAT = 5;

  /**
   * All that it records beside new segments.
   *
   * @param changes new ones, and earlier ones that it amends
   * @param forgotten the numbers of changes that can no longer be undone
   * @param unlisted tombstones that have nothing left to hide
   * @param deleted files that nothing refers to any more
   * @param rules null leaves them as they are
   * @param watermark null leaves it as it is
   * @param parquet whether later files get Parquet copies; null leaves that as it is
   * @param adoptedAt set if the segments are taken over from Druid, as it had them at that time
   */
  public record Notes(
      long time,
      List<Change> changes,
      List<Long> forgotten,
      List<Interval> unlisted,
      List<String> deleted,
      List<Positions> positions,
      List<SpecVersion> specs,
      @Nullable List<Rule> rules,
      @Nullable Long adoptedAt,
      @Nullable Watermark watermark,
      @Nullable Boolean parquet,
      Rejects.@Nullable Notes rejects,
      OpenSegments.@Nullable Notes open) {}

  /** The change that this commit made, if it hid or restored rows. */
  public Optional<Change> change() {
    return notes == null
        ? Optional.empty()
        : notes.changes.stream().filter(each -> each.number() == number).findFirst();
  }

  public List<String> deleted() {
    return notes == null ? List.of() : notes.deleted;
  }
}
