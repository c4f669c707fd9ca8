package io.millrace.realtime.follow;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.fleet.protocol.Checkpoint;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

class BulkTest {
  private static final TopicPartition PARSED = new TopicPartition("parsed", 0);

  @Test
  void skipsOnlyFromWithinAStretchThatHasNoLiveBlock() {
    assertThat(at(9, 10L).ends()).isEmpty();
    assertThat(at(10, 10L).ends()).isEqualTo(Map.of(PARSED, 50L));
    assertThat(at(60, 10L).ends()).isEqualTo(Map.of(PARSED, 60L));
    assertThat(at(10, null).ends()).isEmpty();
  }

  @Test
  void leavesAShortRestForAQueryToRead() {
    TopicPartition other = new TopicPartition("parsed", 1);
    Bulk bulk = at(10, 10L);

    assertThat(bulk.worthReading(Map.of(PARSED, 50L + Bulk.MAX_UNREAD, other, 1L)))
        .containsOnlyKeys(other);
    assertThat(bulk.worthReading(Map.of(PARSED, 51L + Bulk.MAX_UNREAD))).containsOnlyKeys(PARSED);
  }

  private static Bulk at(long position, Long bulkFrom) {
    return Bulk.at(
        Map.of(PARSED, position),
        List.of(
            new Checkpoint("parsed", 0, 50, 0, 0, bulkFrom),
            new Checkpoint("raw", 0, 90, 0, 0, 0L)));
  }
}
