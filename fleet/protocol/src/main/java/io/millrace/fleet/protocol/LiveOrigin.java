package io.millrace.fleet.protocol;

import io.millrace.catalog.Inputs;
import io.millrace.catalog.Positions;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Marks a block that realtime servers hold, and tells them when it has been published. All of a
 * block is in one commit, so any one of its events can stand for it.
 *
 * @param readAt when the parser read that event
 * @param merged set if the roll-up made the block of others
 */
public record LiveOrigin(
    Inputs.Partition source, long offset, long readAt, @Nullable Merged merged) {
  /**
   * The block and its siblings take the place of all blocks of the same context and interval,
   * between two offsets of a partition of the parsed topic.
   *
   * @param events those of all the siblings together
   */
  public record Merged(int partition, long from, long through, long events) {}

  public LiveOrigin inPlaceOf(Merged blocks) {
    return new LiveOrigin(source, offset, readAt, blocks);
  }

  /** Whether a catalog with these positions has the block's rows. */
  public boolean isPublished(List<Positions> positions) {
    int partition = source.number();
    return positions.stream()
        .filter(each -> each.topic().equals(source.topic()))
        .anyMatch(
            each ->
                each.areOf(source.topicId())
                    ? readAt <= each.movedAt().getOrDefault(partition, 0L)
                        || offset < each.offsets().getOrDefault(partition, 0L)
                    : each.movedAt().values().stream().anyMatch(moved -> readAt <= moved));
  }
}
