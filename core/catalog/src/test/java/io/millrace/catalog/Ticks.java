package io.millrace.catalog;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import io.millrace.columns.Interval;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.apache.druid.java.util.common.Intervals;
import org.apache.druid.timeline.DataSegment;
import org.apache.druid.timeline.SegmentId;
import org.apache.druid.timeline.SegmentTimeline;
import org.apache.druid.timeline.partition.NumberedShardSpec;
import org.apache.druid.timeline.partition.TombstoneShardSpec;

/** Files on a timeline of a few milliseconds, each with one row at every tick of its row times. */
final class Ticks {
  private Ticks() {}

  static SegmentFile file(String path, long start, long end) {
    return file(path, new Interval(start, end), new Interval(start, end), 1);
  }

  static SegmentFile file(String path, Interval interval, Interval rowTimes, int rows) {
    return new SegmentFile(
        path, interval, rowTimes, rows, rows, rows, List.of(), List.of(), null, null, null, null,
        null);
  }

  static CatalogUpdate append(SegmentFile... files) {
    return new CatalogUpdate.Append(List.of(files), List.of());
  }

  static CatalogUpdate replace(SegmentFile... files) {
    return new CatalogUpdate.Replace(List.of(files), List.of(), List.of());
  }

  static CatalogUpdate drop(long start, long end) {
    return new CatalogUpdate.Drop(
        new CatalogUpdate.Choice(new Interval(start, end), List.of(), false));
  }

  static List<String> served(Catalog catalog, long tick) {
    return catalog.timeline().served(new Interval(tick, tick + 1)).stream()
        .map(Served::path)
        .toList();
  }

  /** What Druid's own timeline serves, of every segment that was ever listed. */
  static List<String> servedByDruid(Collection<Segment> listed, long tick) {
    Map<DataSegment, Segment> byId = Maps.uniqueIndex(listed, Ticks::toDruid);
    return SegmentTimeline.forSegments(byId.keySet()).lookup(Intervals.utc(tick, tick + 1)).stream()
        .flatMap(holder -> Lists.newArrayList(holder.getObject().payloads()).stream())
        .map(byId::get)
        .filter(segment -> !segment.isTombstone() && segment.file().rowTimes().contains(tick))
        .map(segment -> segment.file().path())
        .toList();
  }

  static DataSegment toDruid(Segment segment) {
    var interval = Intervals.utc(segment.interval().start(), segment.interval().end());
    return DataSegment.builder(
            SegmentId.of("weir", interval, segment.version(), segment.partition()))
        .shardSpec(
            segment.isTombstone()
                ? new TombstoneShardSpec()
                : new NumberedShardSpec(segment.partition(), Math.max(0, segment.corePartitions())))
        .build();
  }
}
