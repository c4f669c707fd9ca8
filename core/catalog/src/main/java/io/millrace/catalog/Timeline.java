package io.millrace.catalog;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import com.google.common.collect.Range;
import com.google.common.collect.RangeMap;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeMap;
import io.millrace.columns.Interval;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * Which version of a datasource is visible at each instant.
 *
 * <p>A higher version hides its whole interval. Versions are ISO times, and compare as text.
 */
public final class Timeline {
  private final RangeMap<Long, Chunk> chunks = TreeRangeMap.create();

  /**
   * A stretch of time over which one version is visible, and that version's segments by partition.
   */
  public record Span(Interval interval, List<Segment> segments) {
    public Segment last() {
      return segments.get(segments.size() - 1);
    }

    public boolean hasFiles() {
      return !last().isTombstone();
    }
  }

  /** One version of one interval. Chunks are equal only to themselves. */
  private static final class Chunk {
    private final NavigableMap<Integer, Segment> segments = new TreeMap<>();

    /** Its highest partition, which an open segment may have. */
    private OpenSegment.Id last;

    Chunk(OpenSegment.Id first) {
      last = first;
    }

    boolean has(OpenSegment.Id id) {
      return last.version().equals(id.version()) && last.interval().equals(id.interval());
    }
  }

  /** Adding one again changes nothing. */
  void add(Segment segment) {
    chunkOf(segment.place()).segments.put(segment.partition(), segment);
  }

  /** Keeps an id for an open segment, and has what is appended there share its version. */
  void reserve(OpenSegment.Id id) {
    var unused = chunkOf(id);
  }

  /** Forgets an id's version if nothing is listed in it, as a snapshot would. */
  void release(OpenSegment.Id id) {
    List.copyOf(
            Maps.filterValues(
                    within(id.interval()), chunk -> chunk.has(id) && chunk.segments.isEmpty())
                .keySet())
        .forEach(chunks::remove);
  }

  /** Makes the timeline forget a stretch of time. */
  void remove(Interval interval) {
    chunks.remove(interval.range());
  }

  /** The spans that overlap a region, cut to it, in order of time. */
  public List<Span> spans(Interval region) {
    return within(region).entrySet().stream()
        .filter(each -> !each.getValue().segments.isEmpty())
        .map(
            each ->
                new Span(
                    Interval.of(each.getKey()), List.copyOf(each.getValue().segments.values())))
        .toList();
  }

  /** The segments that are visible somewhere, tombstones too, in order of version. */
  public List<Segment> segments() {
    return chunks.asMapOfRanges().values().stream()
        .distinct()
        .sorted(Comparator.comparing(chunk -> chunk.last.version()))
        .flatMap(chunk -> chunk.segments.values().stream())
        .toList();
  }

  /** The visible rows of a region, with each file once. */
  public List<Served> served(Interval region) {
    List<Served> parts = new ArrayList<>();
    for (Span span : spans(region)) {
      for (Segment segment : span.segments) {
        Interval rowTimes = segment.file().rowTimes();
        if (!segment.isTombstone() && rowTimes.overlaps(span.interval)) {
          parts.add(
              new Served(
                  segment.file(),
                  List.of(Interval.of(rowTimes.range().intersection(span.interval.range())))));
        }
      }
    }
    return Served.joined(parts);
  }

  /** The parts of an interval in which nothing is listed. */
  List<Interval> gaps(Interval interval) {
    RangeSet<Long> gaps = Interval.union(List.of(interval));
    gaps.removeAll(within(interval).keySet());
    return Interval.listOf(gaps);
  }

  /** The highest id of each version that is visible somewhere in a region. */
  List<OpenSegment.Id> lastIds(Interval region) {
    return within(region).values().stream().distinct().map(chunk -> chunk.last).toList();
  }

  /** Whether an id's version is the visible one somewhere in a region. */
  boolean shows(OpenSegment.Id id, Interval region) {
    return within(region).values().stream().anyMatch(chunk -> chunk.has(id));
  }

  /** The whole span that an instant lies in. */
  Interval spanAt(long instant) {
    return Interval.of(requireNonNull(chunks.getEntry(instant)).getKey());
  }

  private Chunk chunkOf(OpenSegment.Id id) {
    RangeSet<Long> visible = Interval.union(List.of(id.interval()));
    for (Map.Entry<Range<Long>, Chunk> each : within(id.interval()).entrySet()) {
      Chunk known = each.getValue();
      if (known.has(id)) {
        known.last = id.partition() >= known.last.partition() ? id : known.last;
        return known;
      }
      if (known.last.version().compareTo(id.version()) > 0) {
        visible.remove(each.getKey());
      }
    }
    Chunk chunk = new Chunk(id);
    visible.asRanges().forEach(range -> chunks.put(range, chunk));
    return chunk;
  }

  private Map<Range<Long>, Chunk> within(Interval region) {
    return region.start() < region.end()
        ? chunks.subRangeMap(region.range()).asMapOfRanges()
        : Map.of();
  }
}
