package io.millrace.catalog;

import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The open segments as a commit is leaving them. */
final class OpenDraft {
  private final OpenSegments before;
  private final Map<OpenSegment.Key, OpenSegment> changed = new LinkedHashMap<>();
  private final Set<OpenSegment.Key> gone = new LinkedHashSet<>();
  private long publishedEpoch;

  OpenDraft(OpenSegments before) {
    this.before = before;
    publishedEpoch = before.publishedEpoch();
  }

  Optional<OpenSegment> get(OpenSegment.Key key) {
    return gone.contains(key)
        ? Optional.empty()
        : Optional.ofNullable(changed.get(key)).or(() -> before.get(key));
  }

  /** Those that still take rows. */
  List<OpenSegment> unpublished() {
    return Stream.concat(before.all().stream().map(OpenSegment::key), changed.keySet().stream())
        .distinct()
        .flatMap(key -> get(key).stream())
        .filter(segment -> !segment.isPublished())
        .toList();
  }

  void put(OpenSegment segment) {
    changed.put(segment.key(), segment);
    if (segment.isPublished()) {
      publishedEpoch = Math.max(publishedEpoch, segment.key().epoch());
    }
  }

  void remove(OpenSegment.Key key) {
    changed.remove(key);
    gone.add(key);
    publishedEpoch = Math.max(publishedEpoch, key.epoch());
  }

  OpenSegments.@Nullable Notes notes(long commit) {
    return changed.isEmpty() && gone.isEmpty()
        ? null
        : new OpenSegments.Notes(
            List.copyOf(changed.values()), List.copyOf(gone), publishedEpoch, commit);
  }
}
