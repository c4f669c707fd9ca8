package io.millrace.realtime.druid;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.fleet.testing.SetClock;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class FollowersTest {
  private final SetClock clock = new SetClock();
  private final Followers followers = new Followers(clock);

  @Test
  void aServerHasOnlyWhatItHasAskedAgainAfter() {
    followers.answered(followers.asks(Inventory.NOWHERE), 3);
    assertThat(followers.allHave(3)).isFalse();

    followers.asks(3);
    assertThat(followers.allHave(3)).isTrue();
    assertThat(followers.allHave(4)).isFalse();
  }

  @Test
  void theSlowestCountsThoughAnotherAsksFromWhereItShould() {
    List.of(followers.asks(3), followers.asks(5)).forEach(poll -> followers.answered(poll, 5));

    followers.asks(5);
    assertThat(followers.allHave(5)).isFalse();

    followers.asks(5);
    assertThat(followers.allHave(5)).isTrue();
  }

  @Test
  void oneThatDoesNotComeBackIsForgottenAndOneThatWaitsIsNot() {
    followers.asks(5);
    followers.answered(followers.asks(3), 5);
    clock.advance(Followers.PATIENCE);
    assertThat(followers.allHave(5)).isFalse();

    clock.advance(Duration.ofMillis(1));
    assertThat(followers.allHave(5)).isTrue();
    assertThat(followers.exist()).isTrue();
  }

  @Test
  void theyExistOnceOneHasTakenAnAnswerInAndTheOthersHaveHadTime() {
    assertThat(followers.exist()).isFalse();
    followers.answered(followers.asks(Inventory.NOWHERE), 0);
    clock.advance(Followers.SETTLING);
    assertThat(followers.exist()).isFalse();
    followers.answered(followers.asks(0), 0);
    assertThat(followers.exist()).isTrue();

    clock.advance(Followers.PATIENCE.plusMillis(1));
    assertThat(followers.exist()).isFalse();
    followers.asks(0);
    assertThat(followers.exist()).isFalse();
    clock.advance(Followers.SETTLING);
    assertThat(followers.exist()).isTrue();
  }
}
