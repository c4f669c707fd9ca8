package io.millrace.system.realdruid;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.system.fixtures.Checkout;
import io.millrace.system.fixtures.Load;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** A stream passes between Druid's ingestion and Millrace while its events flow. */
class HandOverIT extends RealDruidFixture {
  @Test
  void aStreamIsAdoptedWithNoEventLostOrDoubled() throws Exception {
    String name = "adopted";
    Numbered events = new Numbered(name);
    String spec = events.stream(500);
    long theirs;
    Load load = events.produce(2, id -> {});
    try (load) {
      DRUID.coordinator.post(Endpoint.SUPERVISORS, spec);
      Checkout.eventually("Druid to publish").until(() -> DRUID.published().contains(name));
      assertThat(millrace.refusal(Endpoint.SUPERVISORS, spec)).contains("millrace adopt");
      assertThat(millrace.failureOf(path(name, "adopt"), "{}").orElseThrow())
          .contains("is running");
      DRUID.tell(name, "suspend");
      Checkout.eventually("Druid's tasks to end")
          .pollInterval(Duration.ofSeconds(1))
          .until(() -> millrace.failureOf(path(name, "adopt"), "{}").isEmpty());
      theirs = offsets(name).valueStream().mapToLong(JsonNode::asLong).sum();
      DRUID.tell(name, "terminate");
      millrace.post(Endpoint.SUPERVISORS, spec);
      Checkout.eventually("Millrace to publish")
          .until(() -> millrace.api().ledger(name).stored() > 500);
    }
    awaitPublished(name, load.produced() - theirs);

    assertSettlesAt(events, load.produced());
    millrace.run(Endpoint.TASKS, events.task("compact"));
    assertSettlesAt(events, load.produced());
  }

  @Test
  void druidTakesAStreamBackAndNeitherHidesARowOfTheOthers() throws Exception {
    String name = "returned";
    Numbered events = new Numbered(name);
    Load load = events.produce(1, id -> {});
    try (load) {
      takeFromDruid(events);
      handBack(name);
    }
    events.awaitServed(DRUID, load.produced());

    String segments = "/druid/coordinator/v1/metadata/datasources/" + name + "/segments";
    List<String> before = DRUID.coordinator.texts(segments);
    for (Map.Entry<String, ?> change :
        List.of(
            Map.entry(Endpoint.TASKS, events.task("compact")),
            Map.entry(Endpoint.TASKS, events.job(0, 1)),
            Map.entry(path(name, "rollback"), "{}"),
            Map.entry(path(name, "drop?interval=2025/2026"), "{}"))) {
      millrace.run(change.getKey(), change.getValue());
      awaitProblem("publishing to Druid of " + name, "new segments wait");
      Thread.sleep(6_000);
      assertThat(DRUID.coordinator.texts(segments))
          .as("after %s", change)
          .containsExactlyInAnyOrderElementsOf(before);
    }
    suspend(name);
    awaitProblem("publishing to Druid of " + name, "something else wrote");
    Thread.sleep(6_000);
    events.awaitServed(DRUID, load.produced());
    DRUID.tell(name, "terminate");
  }

  private static void takeFromDruid(Numbered events) {
    String name = events.name();
    DRUID.coordinator.post(Endpoint.SUPERVISORS, events.stream());
    Checkout.eventually("Druid's first row")
        .until(() -> events.served(DRUID).path("n").asLong() > 0);
    assertThat(DRUID.published()).doesNotContain(name);
    Map.of(Endpoint.SUPERVISORS, events.stream(), Endpoint.TASKS, events.job(0, 1))
        .forEach(
            (path, spec) ->
                assertThat(millrace.refusal(path, spec))
                    .contains("supervisor " + name + " is running", "millrace adopt"));

    suspend(name);
    millrace.run(path(name, "adopt"), "{}");
    millrace.post(Endpoint.SUPERVISORS, events.stream());
    Checkout.eventually("segments to merge")
        .until(() -> catalog(name).required("segments").asInt() > 3);
  }

  private static void handBack(String name) throws InterruptedException {
    millrace.post(Endpoint.SUPERVISORS + "/" + name + "/terminate", "{}");
    Thread.sleep(10_000);
    awaitPublished(name, 1);
    awaitLoaded(name);
    JsonNode offsets = offsets(name);
    DRUID.coordinator.post(
        Endpoint.SUPERVISORS + "/" + name + "/resetOffsets",
        Map.of(
            "type",
            "kafka",
            "partitions",
            Map.of("type", "end", "stream", name, "partitionSequenceNumberMap", offsets)));
    String committed =
        "SELECT commit_metadata_payload FROM druid_dataSource WHERE dataSource = '" + name + "'";
    Checkout.eventually("Druid to take the offsets")
        .until(
            () -> DRUID.command("meta", committed).replaceAll("[\\\\ ]", ""),
            rows -> rows.contains("\"0\":" + offsets.required("0")));
    DRUID.tell(name, "resume");
    awaitProblem("compaction of " + name, "supervisor " + name + " is running");
  }

  private static void assertSettlesAt(Numbered events, long count) throws InterruptedException {
    awaitLoaded(events.name());
    Thread.sleep(5_000);
    assertThat(events.totals(DRUID)).isEqualTo(Numbered.Totals.ofFirst(count));
  }

  private static JsonNode offsets(String name) {
    return catalog(name).requiredAt("/positions/0/offsets");
  }

  private static void suspend(String name) {
    DRUID.tell(name, "suspend");
    Checkout.eventually("Druid's tasks to publish")
        .untilAsserted(
            () ->
                assertThat(
                        DRUID
                            .coordinator
                            .get("/druid/indexer/v1/tasks?datasource=" + name)
                            .findValuesAsText("statusCode"))
                    .containsOnly("SUCCESS"));
  }

  private static void awaitProblem(String subject, String words) {
    Checkout.eventually("the problem " + words)
        .until(
            () -> millrace.texts("/millrace/v1/problems"),
            all -> all.stream().anyMatch(each -> each.startsWith(subject) && each.contains(words)));
  }
}
