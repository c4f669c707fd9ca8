package io.millrace.catalog;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.Iterables;
import com.google.common.collect.LinkedListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Range;
import com.google.common.collect.RangeMap;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeMap;
import com.google.common.collect.TreeRangeSet;
import io.millrace.columns.Interval;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Which version of a datasource is visible at each instant, and where new files go.
 *
 * <p>A higher version hides its whole interval. Versions are ISO times, and compare as text.
 */
public final class Timeline {
  private final RangeMap<Long, String> visibleKeys = TreeRangeMap.create();
  private final Map<String, TimeChunk> chunks = new HashMap<>();
  private long highestVersion;

  /** The parts of a segment's interval that no higher version hides. */
  public record Visible(Segment segment, List<Interval> intervals) {}

  /** A chunk may be given several times, at different stages of its numbering. */
  public Timeline(Collection<TimeChunk> known) {
    known.stream()
        .sorted(Comparator.comparing(TimeChunk::version).thenComparingInt(TimeChunk::nextPartition))
        .forEach(this::record);
  }

  /** The segments that are served, in order of time and partition. */
  public static List<Visible> visible(Collection<Segment> segments) {
    Timeline timeline = new Timeline(segments.stream().map(TimeChunk::after).toList());
    ListMultimap<String, Interval> parts = ArrayListMultimap.create();
    timeline.visibleKeys.asMapOfRanges().forEach((range, key) -> parts.put(key, interval(range)));
    return segments.stream()
        .map(segment -> new Visible(segment, parts.get(TimeChunk.after(segment).key())))
        .filter(visible -> !visible.intervals.isEmpty())
        .sorted(
            Comparator.comparingLong((Visible visible) -> visible.segment.interval().start())
                .thenComparingInt(visible -> visible.segment.partition()))
        .toList();
  }

  /**
   * Adds files beside the data that is there.
   *
   * <p>A file goes under the interval and version that are visible where its rows are, since a new
   * version would hide that data. If that is several, as when the segment granularity has grown,
   * the file is listed under each.
   */
  public List<Segment> append(List<SegmentFile> files, long now) {
    String version = nextVersion(now);
    List<Segment> listed = new ArrayList<>();
    for (SegmentFile file : files) {
      RangeSet<Long> gaps = TreeRangeSet.create(List.of(range(file.interval())));
      gaps.removeAll(visibleKeys.subRangeMap(range(file.interval())).asMapOfRanges().keySet());
      for (Range<Long> gap : gaps.asRanges()) {
        if (interval(gap).overlaps(file.rowTimes())) {
          record(new TimeChunk(interval(gap), version, 0, 0));
        }
      }
      keysUnder(file).forEach(key -> listed.add(list(file, key)));
    }
    return listed;
  }

  /**
   * Hides the old data of each interval that has one of the files.
   *
   * @param appendedSince what was appended while the files were being made, which stays visible
   */
  public List<Segment> replace(List<SegmentFile> files, List<SegmentFile> appendedSince, long now) {
    String version = nextVersion(now);
    files.forEach(file -> record(new TimeChunk(file.interval(), version, 0, 0)));
    ListMultimap<String, SegmentFile> cores = LinkedListMultimap.create();
    for (SegmentFile file : Iterables.concat(files, appendedSince)) {
      keysUnder(file).stream()
          .filter(key -> chunk(key).version().equals(version))
          .forEach(key -> cores.put(key, file));
    }
    List<Segment> listed = new ArrayList<>();
    cores
        .asMap()
        .forEach(
            (key, core) -> {
              record(new TimeChunk(chunk(key).interval(), version, core.size(), 0));
              core.forEach(file -> listed.add(list(file, key)));
            });
    return listed;
  }

  private Set<String> keysUnder(SegmentFile file) {
    return new LinkedHashSet<>(
        visibleKeys.subRangeMap(range(file.rowTimes())).asMapOfRanges().values());
  }

  private Segment list(SegmentFile file, String key) {
    TimeChunk chunk = chunk(key);
    Segment segment =
        new Segment(
            chunk.interval(), chunk.version(), chunk.nextPartition(), chunk.corePartitions(), file);
    record(TimeChunk.after(segment));
    return segment;
  }

  /** A chunk that is new must have the highest version so far. */
  private void record(TimeChunk chunk) {
    if (chunks.put(chunk.key(), chunk) == null) {
      visibleKeys.put(range(chunk.interval()), chunk.key());
      highestVersion = Interval.millis(chunk.version());
    }
  }

  private TimeChunk chunk(String key) {
    return requireNonNull(chunks.get(key));
  }

  private String nextVersion(long now) {
    return Interval.iso(Math.max(now, highestVersion + 1));
  }

  private static Range<Long> range(Interval interval) {
    return Range.closedOpen(interval.start(), interval.end());
  }

  private static Interval interval(Range<Long> range) {
    return new Interval(range.lowerEndpoint(), range.upperEndpoint());
  }
}
