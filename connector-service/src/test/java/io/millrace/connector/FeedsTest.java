package io.millrace.connector;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.protocol.StreamSpec;
import io.millrace.fleet.stage.Problems;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

class FeedsTest {
  private static final StreamSpec STREAM =
      new StreamSpec(PipelineId.stream("weir"), "{}", "/", 1, StreamSpec.RUNNING, null, false);

  private final BlockingQueue<String> seen = new LinkedBlockingQueue<>();
  private final Problems problems = new Problems(seen::add);

  @Test
  void aFeedThatFailsIsAProblemUntilItWorksAgain() throws InterruptedException {
    AtomicBoolean failed = new AtomicBoolean();
    Feed feed =
        working -> {
          if (!failed.getAndSet(true)) {
            throw new IOException("no answer");
          }
          working.run();
          new CountDownLatch(1).await();
        };
    try (Feeds feeds = new Feeds(problems, stream -> Optional.of(feed))) {
      feeds.reconcile(List.of(STREAM));

      assertThat(next()).isEqualTo("source of weir: no answer; waiting to try again");
      assertThat(next()).isEqualTo("source of weir: resolved");
    }
  }

  @Test
  void onlyAChangeOfTheStreamStartsItsFeedAnew() throws InterruptedException {
    try (Feeds feeds =
        new Feeds(problems, stream -> Optional.of(working -> runUntilStopped(stream)))) {
      feeds.reconcile(List.of(STREAM));
      feeds.reconcile(List.of(STREAM));
      assertThat(next()).isEqualTo("started 1");

      feeds.reconcile(List.of(STREAM.in(StreamSpec.RUNNING, 2)));
      assertThat(Arrays.asList(next(), next())).containsExactlyInAnyOrder("stopped 1", "started 2");
    }
    assertThat(seen).containsExactly("stopped 2");
  }

  private void runUntilStopped(StreamSpec stream) throws InterruptedException {
    seen.add("started " + stream.time());
    try {
      new CountDownLatch(1).await();
    } finally {
      seen.add("stopped " + stream.time());
    }
  }

  private String next() throws InterruptedException {
    return seen.poll(1, TimeUnit.MINUTES);
  }
}
