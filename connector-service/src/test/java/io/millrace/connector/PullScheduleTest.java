package io.millrace.connector;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.fleet.protocol.Job;
import io.millrace.fleet.protocol.JobSpec;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.protocol.StreamSpec;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class PullScheduleTest {
  private static final long MINUTE = 60_000;
  private static final StreamSpec STREAM =
      new StreamSpec(PipelineId.stream("weir"), "{}", "/", 0, StreamSpec.RUNNING, null, false);
  private static final JobSpec.Pull LAST = STREAM.pulling(MINUTE);
  private static final Job SUCCEEDED = Job.SUBMITTED.in(Job.Phase.ENDED);
  private static final Job FAILED = Job.SUBMITTED.failed("no answer");

  @Test
  void theNextPullIsDueAPeriodAfterTheLastBegan() {
    assertThat(isDue(STREAM, SUCCEEDED, 61 * MINUTE - 1)).isFalse();
    assertThat(isDue(STREAM, SUCCEEDED, 61 * MINUTE)).isTrue();
  }

  @Test
  void aFailedPullIsTriedAgainAfterAMinute() {
    assertThat(isDue(STREAM, FAILED, 2 * MINUTE - 1)).isFalse();
    assertThat(isDue(STREAM, FAILED, 2 * MINUTE)).isTrue();
  }

  @Test
  void aChangedSpecIsPulledAtOnceButNeverBesideARunningPull() {
    StreamSpec changed = STREAM.in(StreamSpec.RUNNING, MINUTE + 1);

    assertThat(isDue(changed, SUCCEEDED, MINUTE + 1)).isTrue();
    assertThat(isDue(changed, Job.SUBMITTED, 600 * MINUTE)).isFalse();
  }

  private static boolean isDue(StreamSpec stream, Job last, long now) {
    return PullSchedule.isDue(stream, Duration.ofHours(1), LAST, last, now);
  }
}
