package io.millrace.system.realdruid;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import io.millrace.system.fixtures.Checkout;
import io.millrace.system.fixtures.Gauges;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Test;

/**
 * Druid's own task and Millrace read the same edits of Wikipedia from one topic. Druid is asked
 * about Millrace's while they are live, partly published, and handed off.
 */
class LiveAnswersIT extends LiveFixture {
  private static final String TOPIC = "live_edits";
  private static final String THEIRS = "druid_live";
  private static final String OURS = "millrace_live";
  private static final String LOOKUPS = "/druid/coordinator/v1/lookups/config";
  private static final String CONTINENTS =
      """
      {"__default": {"continents": {"version": "1", "lookupExtractorFactory":
        {"type": "map", "map": {"France": "Europe", "Italy": "Europe", "Japan": "Asia"}}}}}""";

  private final SoftAssertions softly = new SoftAssertions();
  private long events;

  @Test
  void queriesOfEveryTypeGiveDruidsOwnAnswers() throws Exception {
    startReplica();
    DRUID.coordinator.post(LOOKUPS, "{}");
    DRUID.coordinator.post(LOOKUPS, CONTINENTS);
    Path file = FOLDER.resolve("live-edits.json");
    DRUID.command("wikiticker", file);
    List<String> day = Files.readAllLines(file);
    List<EditQuery> queries =
        Streams.concat(
                EditQuery.all().stream(),
                EditQuery.resource("live.sql").lines().map(EditQuery::sql),
                EditQuery.resource("native.jsonl").lines().map(EditQuery::ofNative))
            .toList();
    DRUID.createTopic(TOPIC, 2);
    DRUID.coordinator.post(Endpoint.SUPERVISORS, spec(THEIRS));
    try {
      scaleTo(1);
      startLive(OURS, spec(OURS));
      Checkout.eventually("the lookup").until(() -> DRUID.count("lookup.continents") == 3);

      produce(day.subList(day.size() / 2, day.size()));
      assertThat(catalog(OURS).required("segments").asInt()).isZero();
      compare("live", queries);
      softly.check(() -> EditQuery.slowdown(queries, THEIRS, OURS));

      handOff(OURS);
      produce(day.subList(0, day.size() / 2));
      assertThat(liveSegments(OURS)).isPositive();
      compare("mixed", queries);

      handOff(OURS);
      assertThat(liveSegments(OURS)).isZero();
      compare("handed off", queries);
      softly.assertAll();
    } finally {
      DRUID.tell(THEIRS, "terminate");
    }
  }

  /** In steps, so that there are many blocks, and never a backlog. */
  private void produce(List<String> lines) {
    for (List<String> some : Lists.partition(lines, 2_000)) {
      Gauges.produce(DruidPeer.KAFKA, TOPIC, some);
      events += some.size();
      for (String name : List.of(THEIRS, OURS)) {
        Checkout.eventually("Druid to serve " + name)
            .until(
                () ->
                    DRUID.row("SELECT SUM(edits) AS n FROM " + name).path("n").asLong() == events);
      }
    }
  }

  private void compare(String rows, List<EditQuery> queries) {
    for (EditQuery query : queries) {
      softly.check(() -> compare(rows + ": " + query.text(), query));
    }
  }

  /** A large HLL sketch's estimate depends on how its rows are divided, whoever has them. */
  private static void compare(String name, EditQuery query) {
    JsonNode ours = query.ask().apply(OURS);
    JsonNode theirs = query.ask().apply(THEIRS);
    if (query.text().endsWith("DS_HLL(hll) FROM edits")) {
      assertThat(ours.at("/0/0").asLong())
          .as(name)
          .isCloseTo(theirs.at("/0/0").asLong(), withinPercentage(3));
    } else {
      assertThat(ours).as(name).isNotEmpty().isEqualTo(theirs);
    }
  }

  /** A stream's rows roll up only where they meet, so no two events here make one row. */
  private static JsonNode spec(String name) throws IOException {
    ObjectNode spec = (ObjectNode) Endpoint.JSON.readTree(new Numbered(TOPIC).live());
    ObjectNode schema =
        (ObjectNode) Endpoint.JSON.readTree(EditQuery.resource("spec.json")).at("/spec/dataSchema");
    schema.put("dataSource", name).withObject("/granularitySpec").put("queryGranularity", "none");
    spec.withObject("/spec").set("dataSchema", schema);
    return spec;
  }
}
