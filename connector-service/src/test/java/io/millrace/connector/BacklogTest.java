package io.millrace.connector;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class BacklogTest {
  private static final int MESSAGE = 128 << 10;

  private final AtomicLong unparsed = new AtomicLong();
  private final AtomicLong looks = new AtomicLong();
  private final Backlog backlog =
      new Backlog(
          10L * MESSAGE,
          () -> {
            looks.incrementAndGet();
            return unparsed.get();
          });

  @Test
  void itIsFullUntilTheParsersHaveMadeRoom() {
    backlog.took(MESSAGE);
    backlog.took(MESSAGE);
    unparsed.set(10);
    assertThat(backlog.isFull()).isTrue();
    assertThat(backlog.isFull()).isTrue();

    unparsed.set(9);
    assertThat(backlog.isFull()).isFalse();
  }

  @Test
  void theBrokerIsNotAskedForEveryMessage() {
    for (int message = 0; message < 6; message++) {
      backlog.took(MESSAGE);
      assertThat(backlog.isFull()).isFalse();
    }

    assertThat(looks).hasValue(3);
  }
}
