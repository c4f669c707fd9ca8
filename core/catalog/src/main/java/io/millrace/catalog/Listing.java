package io.millrace.catalog;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.SetMultimap;
import io.millrace.columns.Interval;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Lists files in a timeline, under one commit's version wherever they need a new one. */
final class Listing {
  private final Timeline timeline;
  private final OpenDraft open;
  private final String version;
  private final List<Segment> listed = new ArrayList<>();

  /** The version must be higher than any in the timeline. */
  Listing(Timeline timeline, OpenDraft open, String version) {
    this.timeline = timeline;
    this.open = open;
    this.version = version;
  }

  List<Segment> listed() {
    return listed;
  }

  /**
   * Adds a file beside the data that is there.
   *
   * <p>It goes under the interval and version that are visible where its rows are, since a new
   * version would hide that data. If that is several, as when the segment granularity has grown,
   * the file is listed under each.
   */
  void append(SegmentFile file) {
    freeIds(file.interval(), file.rowTimes()).forEach(id -> list(id.with(file)));
  }

  /** Reserves the ids that a file would get if it had rows all over an interval. */
  List<OpenSegment.Id> allot(Interval interval) {
    List<OpenSegment.Id> ids = freeIds(interval, interval);
    ids.forEach(timeline::reserve);
    return ids;
  }

  /** Lists an open segment's file under those of its ids that show its rows. */
  void fill(List<OpenSegment.Id> ids, SegmentFile file) {
    ids.stream()
        .filter(id -> timeline.shows(id, file.rowTimes()))
        .forEach(id -> list(id.with(file)));
  }

  /**
   * Makes these rows, and no others, visible in a region. They are all core partitions, so Druid
   * goes on serving the old version until it has loaded every one.
   */
  void relist(Interval region, List<Served> rows) {
    relist(region, rows, List.of());
  }

  /** The same, with a segment for each of these intervals that lies in the region. */
  void relist(Interval region, List<Served> rows, List<Interval> grain) {
    // A listing serves all of a file's rows in its interval, so the region is cut where a file's
    // rows stop being wanted.
    NavigableSet<Long> cuts = new TreeSet<>(List.of(region.start(), region.end()));
    grain.stream()
        .flatMap(interval -> Stream.of(interval.start(), interval.end()))
        .filter(region::contains)
        .forEach(cuts::add);
    for (Served each : rows) {
      Interval rowTimes = each.file().rowTimes();
      each.intervals().stream()
          .flatMap(interval -> Stream.of(interval.start(), interval.end()))
          .filter(cut -> cut > rowTimes.start() && cut < rowTimes.end() && region.contains(cut))
          .forEach(cuts::add);
    }
    SetMultimap<Long, SegmentFile> byCell = LinkedHashMultimap.create();
    for (Served each : rows) {
      for (Interval times : each.intervals()) {
        long first = requireNonNullElse(cuts.floor(times.start()), region.start());
        cuts.subSet(first, Math.max(first, times.end()))
            .forEach(start -> byCell.put(start, each.file()));
      }
    }
    for (long start : cuts.headSet(region.end())) {
      Interval cell = new Interval(start, requireNonNull(cuts.higher(start)));
      List<SegmentFile> files = List.copyOf(byCell.get(start));
      if (files.isEmpty()) {
        list(new Segment(cell, version, 0, 0, SegmentFile.none(cell)));
      }
      for (int partition = 0; partition < files.size(); partition++) {
        list(new Segment(cell, version, partition, files.size(), files.get(partition)));
      }
      carryOpenSegments(cell, files.size());
    }
  }

  /** The new version would hide their rows, so they get ids in it too, after its core. */
  private void carryOpenSegments(Interval cell, int core) {
    int partition = Math.max(1, core);
    for (OpenSegment segment : open.unpublished()) {
      if (segment.key().interval().overlaps(cell)) {
        OpenSegment.Id alias = new OpenSegment.Id(cell, version, partition++, core);
        timeline.reserve(alias);
        open.put(segment.alsoAs(alias));
      }
    }
  }

  private List<OpenSegment.Id> freeIds(Interval bucket, Interval rowTimes) {
    if (timeline.lastIds(rowTimes).stream().anyMatch(id -> id.corePartitions() == Segment.CLOSED)) {
      for (Timeline.Span span : timeline.spans(rowTimes)) {
        if (span.last().corePartitions() == Segment.CLOSED) {
          Interval whole = timeline.spanAt(span.interval().start());
          relist(whole, timeline.served(whole));
        }
      }
    }
    return Stream.concat(
            timeline.lastIds(rowTimes).stream()
                .map(
                    last ->
                        new OpenSegment.Id(
                            last.interval(),
                            last.version(),
                            last.partition() + 1,
                            last.corePartitions())),
            timeline.gaps(bucket).stream()
                .filter(rowTimes::overlaps)
                .map(gap -> new OpenSegment.Id(gap, version, 0, 0)))
        .toList();
  }

  private void list(Segment segment) {
    timeline.add(segment);
    listed.add(segment);
  }
}
