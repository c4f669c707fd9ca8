package io.millrace.system.realdruid;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.math.Quantiles;
import io.millrace.system.fixtures.Checkout;
import io.millrace.system.fixtures.Load;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.ToLongFunction;
import org.junit.jupiter.api.Test;

/**
 * Druid is queried all the while that a stream's segments are added, merged, replaced and restored.
 */
class SegmentLifeIT extends RealDruidFixture {
  private static final double MAX_P99_SECONDS = 10;
  private static final int REPLACING_ROWS = 7;
  private static final String NAME = "life";

  private final Numbered life = new Numbered(NAME);
  private final List<Instant> sent = new CopyOnWriteArrayList<>();

  @Test
  void everyAnswerIsTrueAndEventsArePublishedSoon() throws Exception {
    double slowest;
    try (Load load = life.produce(1, id -> sent.add(Instant.now()))) {
      millrace.post(Endpoint.SUPERVISORS, life.stream());
      Checkout.eventually("Druid's first row").until(() -> life.totals(DRUID).count() > 0);
      Watch<Numbered.Totals> answers = new Watch<>(Duration.ofMillis(20), () -> life.totals(DRUID));
      try (answers) {
        slowest = appendAndMerge(answers);
        millrace.run(Endpoint.TASKS, life.task("compact"));
        linger();
        millrace.run(Endpoint.TASKS, life.job(Numbered.REPLACING, REPLACING_ROWS));
        answers.await("the replacement", totals -> totals.replacing() > 0);
        linger();
        millrace.run(path(NAME, "rollback"), "{}");
        answers.await("the rollback", totals -> totals.replacing() == 0);
        linger();
      }
      assertThat(answers.looks().stream().map(Watch.Look::seen).distinct())
          .allMatch(totals -> totals.isTrue(REPLACING_ROWS));
    }
    Checkout.eventually("every event").until(() -> life.totals(DRUID).count() == sent.size());
    assertThat(slowest).as("the p99 to published").isLessThan(MAX_P99_SECONDS);
  }

  /** Returns the 99th percentile of the seconds from sending an event to publishing it. */
  private double appendAndMerge(Watch<Numbered.Totals> answers) throws InterruptedException {
    int first = sent.size();
    try (var rows =
        new Watch<>(Duration.ofMillis(100), () -> catalog(NAME).required("rows").asLong())) {
      Checkout.eventually("many segments")
          .until(() -> catalog(NAME).required("segments").asInt() > 25);
      int end = sent.size();
      Checkout.eventually("background compaction")
          .until(() -> catalog(NAME).required("segments").asInt() < 10);
      linger();
      Map<Integer, Double> published = delays(first, end, rows, Long::longValue);
      System.out.printf(
          "Over %d events, percentiles of the seconds to published are %s, and to queryable %s.%n",
          end - first, published, delays(first, end, answers, Numbered.Totals::count));
      return published.get(99);
    }
  }

  /** Percentiles of the seconds from when each event was sent to the first look that found it. */
  private <T> Map<Integer, Double> delays(
      int first, int end, Watch<T> watch, ToLongFunction<T> events) {
    List<Double> seconds = new ArrayList<>();
    Iterator<Watch.Look<T>> looks = watch.looks().iterator();
    Watch.Look<T> look = looks.next();
    for (int id = first; id < end; id++) {
      while (events.applyAsLong(look.seen()) <= id) {
        look = looks.next();
      }
      seconds.add(Duration.between(sent.get(id), look.at()).toMillis() / 1e3);
    }
    return Quantiles.percentiles().indexes(50, 99).compute(seconds);
  }

  /** Gives a wrong answer time to show. */
  private static void linger() throws InterruptedException {
    Thread.sleep(PUBLISH_PERIOD.multipliedBy(3).toMillis());
  }
}
