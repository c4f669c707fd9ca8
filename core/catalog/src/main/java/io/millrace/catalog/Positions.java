package io.millrace.catalog;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Where a stream goes on: the published rows hold exactly the events before these offsets.
 *
 * @param topicId null if it is not known, as for offsets that were taken over from Druid
 * @param movedAt when partitions were last moved by hand
 */
public record Positions(
    String topic,
    @Nullable String topicId,
    Map<Integer, Long> offsets,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) Map<Integer, Long> movedAt) {
  public Positions {
    movedAt = requireNonNullElse(movedAt, Map.of());
  }

  public Positions(String topic, @Nullable String topicId, Map<Integer, Long> offsets) {
    this(topic, topicId, offsets, Map.of());
  }

  /** Whether the offsets are those of the topic that now has this id. */
  public boolean areOf(@Nullable String id) {
    return topicId == null || id == null || topicId.equals(id);
  }

  public Positions updatedBy(Positions later) {
    Map<Integer, Long> all = new TreeMap<>(areOf(later.topicId) ? offsets : Map.of());
    all.putAll(later.offsets);
    Map<Integer, Long> moves = new TreeMap<>(movedAt);
    moves.putAll(later.movedAt);
    return new Positions(topic, later.topicId != null ? later.topicId : topicId, all, moves);
  }
}
