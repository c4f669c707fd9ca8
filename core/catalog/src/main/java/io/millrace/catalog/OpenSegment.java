package io.millrace.catalog;

import static java.util.Objects.requireNonNullElseGet;

import io.millrace.columns.Interval;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A stream's segment that has an id before it has a file, so that a realtime server can give its
 * rows to Druid. It is known from its first row until Druid serves its file.
 *
 * @param ids oldest first. It gets one more for each version that is listed over it while it has no
 *     file, and all of them stay announced, since Druid changes versions in its own time
 * @param published null while it takes rows
 */
public record OpenSegment(Key key, List<Id> ids, @Nullable Published published) {
  /**
   * What the rows of one open segment share.
   *
   * @param layout a hash of all in their spec that keeps rows apart
   */
  public record Key(long epoch, Interval interval, long layout) {}

  /** A place in the timeline, as in {@link Segment}. */
  public record Id(Interval interval, String version, int partition, int corePartitions) {
    public Segment with(SegmentFile file) {
      return new Segment(interval, version, partition, corePartitions, file);
    }

    /** Druid's identifier. */
    public String name(String datasource) {
      return String.join(
              "_",
              datasource,
              Interval.iso(interval.start()),
              Interval.iso(interval.end()),
              version)
          + (partition == 0 ? "" : "_" + partition);
    }
  }

  /** What it became: nearly always one file. */
  public record Published(long events, List<String> paths) {}

  public boolean isPublished() {
    return published != null;
  }

  OpenSegment alsoAs(Id id) {
    return new OpenSegment(key, Stream.concat(ids.stream(), Stream.of(id)).toList(), published);
  }

  OpenSegment publishedIn(List<SegmentFile> files) {
    return new OpenSegment(
        key,
        ids,
        requireNonNullElseGet(
            published,
            () ->
                new Published(
                    files.stream().mapToLong(SegmentFile::events).sum(),
                    files.stream().map(SegmentFile::path).toList())));
  }
}
