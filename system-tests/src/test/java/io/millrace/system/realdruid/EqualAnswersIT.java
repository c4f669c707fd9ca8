package io.millrace.system.realdruid;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.io.Resources;
import com.google.common.math.Quantiles;
import io.millrace.system.fixtures.Checkout;
import io.millrace.system.fixtures.Ran;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Druid and Millrace ingest the same edits of Wikipedia, and Druid queries the segments of both.
 */
class EqualAnswersIT extends RealDruidFixture {
  private static final double MAX_SLOWDOWN = 1.10;
  private static final Map<String, Boolean> UNCACHED =
      Map.of("useCache", false, "populateCache", false, "useApproximateTopN", false);
  private static final String TOP_TEN =
      "SELECT page, SUM(edits) AS n, SUM(added) AS added FROM edits WHERE channel = '#en.wikipedia' GROUP BY page ORDER BY n DESC, page LIMIT 10";
  private static final String SPATIAL =
      """
      {"queryType":"timeseries","dataSource":"%s","granularity":"all","intervals":"2015/2016","context":%s,
       "filter":{"type":"spatial","dimension":"point","bound":%s},
       "aggregations":[{"type":"longSum","name":"edits","fieldName":"edits"}]}""";

  private final Path file = FOLDER.resolve("edits.json");
  private long events;

  /** It is asked of a datasource. */
  private record Query(String text, Function<String, JsonNode> ask) {}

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
            FOLDER, "query", from(ours, TOP_TEN), "--format", "json", "--deep-storage", "deep");
    assertThat(Endpoint.JSON.readTree(String.join("\n", top.out())).path("rows"))
        .as(top.err())
        .hasSize(10)
        .isEqualTo(sql(TOP_TEN).ask.apply(theirs));
    List<Query> queries = queries();
    for (Query query : queries) {
      JsonNode expected = query.ask.apply(theirs);
      assertThat(query.ask.apply(ours)).as(query.text).isNotEmpty().isEqualTo(expected);
      // An HLL sketch's estimate depends on how its rows are divided, whoever wrote the segments.
      if (!query.text.contains("DS_HLL")) {
        sharded.forEach(
            name ->
                assertThat(query.ask.apply(name))
                    .as("%s: %s", name, query.text)
                    .isEqualTo(expected));
      }
    }
    assertThat(slowdown(queries, theirs, ours))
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
    JsonNode spec = Endpoint.JSON.readTree(resource("spec.json"));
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

  /** Druid's SQL has no spatial filter, so two are native queries. */
  private static List<Query> queries() throws IOException {
    return Stream.concat(
            resource("queries.sql").lines().map(EqualAnswersIT::sql),
            Stream.of(
                spatial("{\"type\":\"rectangular\",\"minCoords\":[10,5],\"maxCoords\":[40,20]}"),
                spatial("{\"type\":\"polygon\",\"abscissa\":[0,80,30],\"ordinate\":[0,10,60]}")))
        .toList();
  }

  private static Query sql(String text) {
    return new Query(
        text,
        name ->
            DRUID.broker.post(
                "/druid/v2/sql",
                Map.of("query", from(name, text), "resultFormat", "array", "context", UNCACHED)));
  }

  private static Query spatial(String bound) {
    JsonNode context = Endpoint.JSON.valueToTree(UNCACHED);
    return new Query(
        bound, name -> DRUID.broker.post("/druid/v2", SPATIAL.formatted(name, context, bound)));
  }

  /** Each query runs ten times on each datasource, in turn, and the medians are summed. */
  private static double slowdown(List<Query> queries, String theirs, String ours) {
    double theirSum = 0;
    double ourSum = 0;
    double worst = 0;
    for (Query query : queries) {
      ListMultimap<String, Long> nanos = ArrayListMultimap.create();
      for (int turn = 0; turn < 10; turn++) {
        for (String name : turn % 2 == 0 ? List.of(theirs, ours) : List.of(ours, theirs)) {
          long began = System.nanoTime();
          query.ask.apply(name);
          nanos.put(name, System.nanoTime() - began);
        }
      }
      double theirMedian = Quantiles.median().compute(nanos.get(theirs));
      double ourMedian = Quantiles.median().compute(nanos.get(ours));
      theirSum += theirMedian;
      ourSum += ourMedian;
      worst = Math.max(worst, ourMedian / theirMedian);
    }
    System.out.printf(
        "%d queries take %.2f s on %s, and %.2f times that on %s; the worst takes %.2f times.%n",
        queries.size(), theirSum / 1e9, theirs, ourSum / theirSum, ours, worst);
    return ourSum / theirSum;
  }

  private static String from(String datasource, String sql) {
    return sql.replace("FROM edits", "FROM " + datasource);
  }

  private static String resource(String name) throws IOException {
    return Resources.toString(Resources.getResource("edits/" + name), UTF_8);
  }
}
