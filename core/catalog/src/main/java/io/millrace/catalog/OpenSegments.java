package io.millrace.catalog;

import io.millrace.columns.Interval;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The open segments of a catalog. */
public final class OpenSegments {
  private final Map<OpenSegment.Key, OpenSegment> byKey = new LinkedHashMap<>();
  private long publishedEpoch;
  private long changedAt;

  /**
   * What a commit records of them.
   *
   * @param publishedEpoch the latest that has been published
   * @param commit the last one that changed any
   */
  public record Notes(
      List<OpenSegment> changed, List<OpenSegment.Key> gone, long publishedEpoch, long commit) {}

  /** Oldest first. */
  public List<OpenSegment> all() {
    return List.copyOf(byKey.values());
  }

  public Optional<OpenSegment> get(OpenSegment.Key key) {
    return Optional.ofNullable(byKey.get(key));
  }

  /** Whether rows of this key are no realtime server's any more. If not, it has or will get ids. */
  public boolean isGone(OpenSegment.Key key) {
    return !byKey.containsKey(key) && key.epoch() <= publishedEpoch;
  }

  /** A server that has announced this commit's ids has announced them all. */
  public long changedAt() {
    return changedAt;
  }

  /** As they are now, whatever becomes of the catalog. */
  public OpenSegments copy() {
    OpenSegments copy = new OpenSegments();
    copy.apply(new Notes(all(), List.of(), publishedEpoch, changedAt));
    return copy;
  }

  long publishedEpoch() {
    return publishedEpoch;
  }

  /** Whether one of them is announced in some of an interval. */
  boolean reach(Interval interval) {
    return byKey.values().stream()
        .flatMap(segment -> segment.ids().stream())
        .anyMatch(id -> id.interval().overlaps(interval));
  }

  void apply(Notes notes) {
    notes.changed.forEach(segment -> byKey.put(segment.key(), segment));
    notes.gone.forEach(byKey::remove);
    publishedEpoch = notes.publishedEpoch;
    changedAt = notes.commit;
  }

  @Nullable Notes snapshot() {
    return changedAt == 0 ? null : new Notes(all(), List.of(), publishedEpoch, changedAt);
  }
}
