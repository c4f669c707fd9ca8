package io.millrace.system.realdruid;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Comparators;
import io.millrace.system.fixtures.Checkout;
import io.millrace.system.fixtures.Load;
import io.millrace.system.fixtures.Replica;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.assertj.core.api.SoftAssertions;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

/**
 * Druid and Millrace's own SQL are queried all the while that a live stream and its servers change.
 */
class LiveLifeIT extends LiveFixture {
  private static final int REPLACING_ROWS = 7;
  private static final String NAME = "live_life";

  private final Numbered life = new Numbered(NAME);
  private final SoftAssertions softly = new SoftAssertions();
  private Load load;

  /** The totals, or else why there are none. */
  private record Answer(Numbered.@Nullable Totals totals, @Nullable String failure) {
    boolean has(Predicate<Numbered.Totals> condition) {
      return totals != null && condition.test(totals);
    }
  }

  @Test
  void everyAnswerIsTrueThroughEveryChange() throws Exception {
    scaleTo(1);
    DRUID.createTopic(NAME, 1);
    startLive(NAME, life.live());
    try (Load events = life.produce(id -> {})) {
      load = events;
      Checkout.eventually("Druid's first row").until(() -> life.totals(DRUID).count() > 0);
      through("a hand-off", answers -> handOff(NAME));
      through("a compaction", answers -> change(Endpoint.TASKS, life.task("compact")));
      through(
          "a replacement",
          answers -> {
            change(Endpoint.TASKS, life.job(Numbered.REPLACING, REPLACING_ROWS));
            answers.await(
                "the replacement", answer -> answer.has(totals -> totals.replacing() > 0));
          });
      through(
          "a rollback",
          answers -> {
            change(path(NAME, "rollback"), "{}");
            answers.await("the rollback", answer -> answer.has(totals -> totals.replacing() == 0));
          });
      through(
          "a new spec",
          answers -> {
            millrace.post(
                Endpoint.SUPERVISORS,
                life.live().replace("\"dimensions\":[", "\"dimensions\":[\"note\","));
            Checkout.eventually("the new column")
                .until(() -> DRUID.count(NAME + " WHERE note IS NULL") > 0);
          });
      through(
          "scaling",
          answers -> {
            scaleTo(3);
            awaitNewEvents(answers);
            scaleTo(1);
          });
      through(
          "a rolling restart",
          answers -> {
            scaleTo(2);
            scaleTo(1);
            scaleTo(2);
          });
      killOneOfTwo();
      killTheLast();
    } finally {
      softly.assertAll();
    }
    life.awaitServed(DRUID, load.produced());
  }

  /** No query fails, and no event goes missing or comes twice, until the change is well over. */
  private void through(String change, Consumer<Watch<Answer>> work) {
    Watch<Answer> druid = watch(DRUID::row, 50);
    Watch<Answer> own = watch(LiveLifeIT::ownSql, 500);
    try (druid;
        own) {
      work.accept(druid);
      awaitNewEvents(druid);
      awaitNewEvents(own);
    }
    for (Watch<Answer> watch : List.of(druid, own)) {
      String name = (watch == druid ? "Druid" : "Millrace") + " through " + change;
      softly.assertThat(failures(watch).stream().limit(3)).as(name).isEmpty();
      softly.check(() -> assertTrue(name, watch));
    }
    softly.assertThat(liveSegments(NAME)).as("live after " + change).isPositive();
  }

  private void killOneOfTwo() throws Exception {
    Replica asked = askedByDruid();
    Watch<Answer> druid = watch(DRUID::row, 50);
    Watch<Answer> own = watch(LiveLifeIT::ownSql, 500);
    Instant killed = Instant.now();
    try (druid;
        own) {
      asked.kill();
      replicas.remove(asked);
      awaitListed();
      awaitNewEvents(druid);
      awaitNewEvents(own);
    }
    softly.check(() -> assertTrue("Druid through a kill", druid));
    softly.check(() -> assertTrue("Millrace through a kill", own));
    softly.assertThat(failures(own).stream().limit(3)).isEmpty();
    Instant lastFailure =
        failures(druid).stream().map(Watch.Look::at).reduce(killed, Comparators::max);
    System.out.printf(
        "With one of two replicas killed, Druid's queries fail for %.1f s.%n",
        seconds(killed, lastFailure));
  }

  private void killTheLast() {
    long sent = load.produced();
    Instant killed = Instant.now();
    killReplicas();
    Checkout.eventually("the rows to be back")
        .until(() -> life.totals(DRUID), totals -> totals.count() >= sent && totals.isTrue(0));
    double seconds = seconds(killed, Instant.now());
    System.out.printf("With every replica killed, the rows are back after %.1f s.%n", seconds);
    assertThat(seconds).isLessThan(30);
  }

  /** The one with the higher priority. */
  private Replica askedByDruid() throws Exception {
    Replica first = replicas.get(0);
    double before = first.api().metric("millrace_realtime_queries_total");
    IntStream.range(0, 10).forEach(n -> life.totals(DRUID));
    return first.api().metric("millrace_realtime_queries_total") >= before + 10
        ? first
        : replicas.get(1);
  }

  private static void change(String path, Object body) {
    millrace.run(path, body);
    awaitLoaded(NAME);
  }

  /** Gives a wrong answer a few seconds to show. */
  private void awaitNewEvents(Watch<Answer> answers) {
    long later = load.produced() + 150;
    answers.await("later events", answer -> answer.has(totals -> totals.high() >= later));
  }

  /** Only the replacement may hide the latest event. */
  private static void assertTrue(String name, Watch<Answer> watch) {
    List<Numbered.Totals> all =
        watch.looks().stream().map(look -> look.seen().totals).filter(Objects::nonNull).toList();
    assertThat(all.stream().filter(totals -> !totals.isTrue(REPLACING_ROWS)).limit(3))
        .as(name)
        .isEmpty();
    assertThat(all.stream().filter(totals -> totals.count() > 0).map(Numbered.Totals::high))
        .as(name)
        .isSorted();
    assertThat(
            IntStream.range(1, all.size())
                .filter(n -> all.get(n).replacing() != all.get(n - 1).replacing()))
        .as(name)
        .hasSizeLessThan(2);
    System.out.printf("%s: %d answers, all true.%n", name, all.size());
  }

  private Watch<Answer> watch(Function<String, JsonNode> engine, int pauseMillis) {
    return new Watch<>(
        Duration.ofMillis(pauseMillis),
        () -> {
          try {
            return new Answer(life.totals(engine), null);
          } catch (AssertionError | UncheckedIOException e) {
            return new Answer(null, e.getMessage());
          }
        });
  }

  private static List<Watch.Look<Answer>> failures(Watch<Answer> watch) {
    return watch.looks().stream().filter(look -> look.seen().failure != null).toList();
  }

  private static JsonNode ownSql(String sql) {
    return millrace.post("/millrace/v1/query?format=jsonl", sql);
  }

  private static double seconds(Instant from, Instant to) {
    return Duration.between(from, to).toMillis() / 1e3;
  }
}
