package io.millrace.fleet.upgrade;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import io.millrace.fleet.rejects.RecordOrigin;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;

/** What earlier releases' rejects and resets tell of one stream's offsets. */
final class OldOffsets {
  private final List<OldTopics.Reset> resets;
  private final Map<TopicPartition, Long> furthest = new HashMap<>();
  private final Map<TopicPartition, Sighting> last = new HashMap<>();

  /** Each time that a partition's rejects went back to an earlier offset. */
  private final ListMultimap<TopicPartition, Sighting> rewinds = ArrayListMultimap.create();

  /** When each event that may have been rejected before was rejected last. */
  private final Map<Long, Long> repeats = new HashMap<>();

  private record Sighting(long offset, long time) {}

  /** Oldest first. */
  OldOffsets(List<OldTopics.Reset> resets) {
    this.resets = resets;
  }

  /** Takes in the stream's own rejects, in order. */
  void note(OldTopics.OldReject old, RecordOrigin origin) {
    TopicPartition partition = partition(origin);
    Sighting now = new Sighting(origin.offset(), old.time());
    Sighting before = last.put(partition, now);
    if (before != null && now.offset < before.offset) {
      rewinds.put(partition, now);
    }
    if (origin.offset() <= furthest.getOrDefault(partition, -1L)) {
      repeats.put(old.identity(), old.time());
    }
    furthest.merge(partition, origin.offset(), Math::max);
  }

  /** The highest rejected offset of each partition. */
  Map<TopicPartition, Long> furthest() {
    return furthest;
  }

  /** Whether the event was rejected again after a time, which takes this reject's place. */
  boolean isRepeated(OldTopics.OldReject old, long since) {
    return repeats.getOrDefault(old.identity(), Long.MIN_VALUE) > since;
  }

  /** Whether, between two times, a reset has had the stream read the event again, or go back to. */
  boolean isReadAgain(RecordOrigin origin, long since, long asOf) {
    boolean ahead = false;
    for (OldTopics.Reset reset : after(origin, since)) {
      boolean reached = ahead && origin.offset() < reset.from();
      if (reset.time() > asOf || reached || reset.newTopic()) {
        return reset.time() > asOf ? ahead : reached;
      }
      ahead = origin.offset() >= reset.to();
    }
    return ahead;
  }

  boolean isOfEarlierTopic(RecordOrigin origin, long since) {
    return after(origin, since).stream().anyMatch(OldTopics.Reset::newTopic);
  }

  /**
   * Whether the stream went back over the event with no reset on record, and so may have stored it.
   */
  boolean mayBeStored(RecordOrigin origin, long since) {
    return after(origin, since).isEmpty()
        && rewinds.get(partition(origin)).stream()
            .anyMatch(back -> back.time > since && back.offset <= origin.offset());
  }

  private List<OldTopics.Reset> after(RecordOrigin origin, long since) {
    return resets.stream()
        .filter(
            reset ->
                reset.topic().equals(origin.topic())
                    && reset.partition() == origin.partition()
                    && reset.time() >= since)
        .toList();
  }

  private static TopicPartition partition(RecordOrigin origin) {
    return new TopicPartition(origin.topic(), origin.partition());
  }
}
