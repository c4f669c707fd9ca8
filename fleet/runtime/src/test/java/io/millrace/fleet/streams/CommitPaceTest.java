package io.millrace.fleet.streams;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.fleet.testing.SetClock;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CommitPaceTest {
  private final SetClock clock = new SetClock();
  private final CommitPace pace = new CommitPace(Duration.ofSeconds(1), clock);

  @Test
  void whatIsWaitedForIsDueAnIntervalAfterTheFirstOfIt() {
    clock.advance(Duration.ofSeconds(3));
    assertThat(pace.isDue()).isFalse();

    pace.hurry();
    clock.advance(Duration.ofMillis(999));
    pace.hurry();
    assertThat(pace.isDue()).isFalse();
    clock.advance(Duration.ofMillis(1));
    assertThat(pace.isDue()).isTrue();

    pace.committed();
    assertThat(pace.isDue()).isFalse();
  }

  @Test
  void recordsThatMayHaveLeftTheProducerAreWaitedFor() {
    pace.sent(CommitPace.BATCH_BYTES / 2);
    pace.committed();
    pace.sent(CommitPace.BATCH_BYTES / 2);
    clock.advance(Duration.ofSeconds(1));
    assertThat(pace.isDue()).isFalse();

    pace.sent(1);
    clock.advance(Duration.ofSeconds(1));
    assertThat(pace.isDue()).isTrue();
  }

  @Test
  void timersFireOftenOnlyForAWhileAfterSomethingWasWaitedFor() {
    pace.hurry();
    pace.committed();
    clock.advance(Duration.ofSeconds(5));
    assertThat(pace.pollWait()).isEqualTo(Duration.ofMillis(250));

    clock.advance(Duration.ofMillis(1));
    assertThat(pace.pollWait()).isEqualTo(Duration.ofSeconds(1));
  }

  @ParameterizedTest
  @CsvSource({"PT0.2S,PT1S", "PT1S,PT5S", "PT3S,PT5S", "PT8S,PT8S"})
  void aLazyTransactionStaysInsideItsTimeOut(Duration interval, Duration lazy) {
    assertThat(new CommitPace(interval, clock).lazyInterval()).isEqualTo(lazy);
  }
}
