package io.millrace.control;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FleetStatusTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "1|30|false||Every stage is keeping up.",
        "2|600|false|writer|The writer is about 10 min behind. Scale it to 3 replicas.",
        "3|45|false||The writer is about 45 s behind. It has a replica for each partition, so give them more CPU.",
        "1|600|true||Mend the problems before scaling anything.",
        "0|0|false|writer|No writer is running, or it is still starting."
      })
  void theAdviceNamesTheStageThatIsFurthestBehind(
      int replicas, long behind, boolean problems, String scale, String text) {
    List<FleetStatus.Stage> stages =
        List.of(stage("parser", 1, 20), stage("writer", replicas, behind));

    assertThat(FleetStatus.Advice.of(stages, 3, problems))
        .isEqualTo(new FleetStatus.Advice(scale, text));
  }

  private static FleetStatus.Stage stage(String name, int replicas, long behind) {
    return new FleetStatus.Stage(name, replicas, 1, "events", behind, "events", 0, behind);
  }
}
