package io.millrace.fleet.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.catalog.Inputs;
import io.millrace.catalog.Positions;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class LiveOriginTest {
  private static final Positions AT_TEN = new Positions("gauges", "id", Map.of(0, 10L));

  @Test
  void aBlockIsPublishedOnceThePositionOfItsOwnPartitionHasPassedIt() {
    assertThat(read("id", 0, 9, 5).isPublished(List.of(AT_TEN))).isTrue();
    assertThat(read("id", 0, 10, 5).isPublished(List.of(AT_TEN))).isFalse();
    assertThat(read("id", 1, 9, 5).isPublished(List.of(AT_TEN))).isFalse();
    assertThat(read("made again", 0, 9, 5).isPublished(List.of(AT_TEN))).isFalse();
  }

  @Test
  void aResetDoesNotMakeEarlierBlocksUnpublishedAgain() {
    List<Positions> reset =
        List.of(AT_TEN.updatedBy(new Positions("gauges", "id", Map.of(0, 0L), Map.of(0, 100L))));

    assertThat(read("id", 0, 9, 99).isPublished(reset)).isTrue();
    assertThat(read("id", 0, 9, 101).isPublished(reset)).isFalse();
  }

  private static LiveOrigin read(String topicId, int partition, long offset, long time) {
    return new LiveOrigin(new Inputs.Partition("gauges", topicId, partition), offset, time, null);
  }
}
