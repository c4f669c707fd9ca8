package io.millrace.system.realdruid;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.system.fixtures.Checkout;
import io.millrace.system.fixtures.Ran;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Druid and Millrace ingest the same edits of Wikipedia, and Druid queries the segments of both.
 */
class EqualAnswersIT extends RealDruidFixture {
  private static final double MAX_SLOWDOWN = 1.10;
  private static final String TOP_TEN =
      "SELECT page, SUM(edits) AS n, SUM(added) AS added FROM edits WHERE channel = '#en.wikipedia' GROUP BY page ORDER BY n DESC, page LIMIT 10";
  private final Path file = FOLDER.resolve("edits.json");
  private long events;

  @ParameterizedTest
  @ValueSource(ints = {1, 15})
  void queriesGiveTheSameAnswersAsSoon(int days) throws Exception {
    writeEdits(days);
    String theirs = ingest(DRUID.coordinator, "druid_" + days, null);
    String ours = ingest(millrace, "millrace_" + days, null);
    awaitLoaded(ours);
    // Druid skips shards by their columns, so a wrong shard spec would lose rows.
    List<String> sharded =
        days == 1
            ? List.of(ingest(millrace, "ranges", "range"), ingest(millrace, "hashes", "hashed"))
            : List.of();

    Ran top =
        Ran.millrace(
            FOLDER,
            "query",
            EditQuery.from(ours, TOP_TEN),
            "--format",
            "json",
            "--deep-storage",
            "deep");
    assertThat(Endpoint.JSON.readTree(String.join("\n", top.out())).path("rows"))
        .as(top.err())
        .hasSize(10)
        .isEqualTo(EditQuery.sql(TOP_TEN).ask().apply(theirs));
    List<EditQuery> queries = EditQuery.all();
    for (EditQuery query : queries) {
      JsonNode expected = query.ask().apply(theirs);
      assertThat(query.ask().apply(ours)).as(query.text()).isNotEmpty().isEqualTo(expected);
      // An HLL sketch's estimate depends on how its rows are divided, whoever wrote the segments.
      if (!query.text().contains("DS_HLL")) {
        sharded.forEach(
            name ->
                assertThat(query.ask().apply(name))
                    .as("%s: %s", name, query.text())
                    .isEqualTo(expected));
      }
    }
    assertThat(EditQuery.slowdown(queries, theirs, ours))
        .as("the slowdown")
        .isLessThanOrEqualTo(MAX_SLOWDOWN);
  }

  private void writeEdits(int days) throws Exception {
    DRUID.command("wikiticker", file);
    String day = Files.readString(file);
    for (int n = 1; n < days; n++) {
      Files.writeString(
          file,
          day.replace("\"time\":\"2015-09-12", "\"time\":\"2015-09-" + (12 + n)),
          StandardOpenOption.APPEND);
    }
    events = days * day.lines().count();
  }

  private String ingest(Endpoint system, String name, @Nullable String partitioning)
      throws IOException {
    JsonNode spec = Endpoint.JSON.readTree(EditQuery.resource("spec.json"));
    spec.withObject("/spec/dataSchema").put("dataSource", name);
    spec.withObject("/spec/ioConfig/inputSource").putArray("files").add(file.toString());
    if (partitioning != null) {
      spec.withObject("/spec/tuningConfig/partitionsSpec")
          .put("type", partitioning)
          .put("targetRowsPerSegment", 10_000)
          .putArray("partitionDimensions")
          .add("channel");
    }
    system.run(Endpoint.TASKS, spec);
    Checkout.eventually("Druid to serve " + name)
        .until(() -> DRUID.row("SELECT SUM(edits) AS n FROM " + name).path("n").asLong() == events);
    return name;
  }
}
