package io.millrace.system.realdruid;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.io.Resources;
import com.google.common.math.Quantiles;
import io.millrace.columns.Json;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/** A query of Wikipedia's edits, which is asked of a datasource. */
record EditQuery(String text, Function<String, JsonNode> ask) {
  private static final Map<String, Boolean> UNCACHED =
      Map.of("useCache", false, "populateCache", false, "useApproximateTopN", false);
  private static final String SPATIAL =
      """
      {"queryType":"timeseries","dataSource":"%s","granularity":"all","intervals":"2015/2016","context":%s,
       "filter":{"type":"spatial","dimension":"point","bound":%s},
       "aggregations":[{"type":"longSum","name":"edits","fieldName":"edits"}]}""";

  /** Druid's SQL has no spatial filter, so two are native queries. */
  static List<EditQuery> all() throws IOException {
    return Stream.concat(
            resource("queries.sql").lines().map(EditQuery::sql),
            Stream.of(
                spatial("{\"type\":\"rectangular\",\"minCoords\":[10,5],\"maxCoords\":[40,20]}"),
                spatial("{\"type\":\"polygon\",\"abscissa\":[0,80,30],\"ordinate\":[0,10,60]}")))
        .toList();
  }

  static EditQuery sql(String text) {
    return new EditQuery(
        text,
        name ->
            RealDruidFixture.DRUID.broker.post(
                "/druid/v2/sql",
                Map.of("query", from(name, text), "resultFormat", "array", "context", UNCACHED)));
  }

  /** A native query that names no datasource. The ids of segments are left out of its answer. */
  static EditQuery ofNative(String json) {
    return new EditQuery(
        json,
        name -> {
          ObjectNode query =
              Json.read(json.getBytes(UTF_8), ObjectNode.class)
                  .put("dataSource", name)
                  .put("intervals", "2015/2016");
          query.set("context", Endpoint.JSON.valueToTree(UNCACHED));
          JsonNode answer = RealDruidFixture.DRUID.broker.post("/druid/v2", query);
          answer.forEach(each -> ((ObjectNode) each).remove(List.of("id", "segmentId")));
          return answer;
        });
  }

  private static EditQuery spatial(String bound) {
    JsonNode context = Endpoint.JSON.valueToTree(UNCACHED);
    return new EditQuery(
        bound,
        name ->
            RealDruidFixture.DRUID.broker.post(
                "/druid/v2", SPATIAL.formatted(name, context, bound)));
  }

  /** Each query runs ten times on each datasource, in turn, and the medians are summed. */
  static double slowdown(List<EditQuery> queries, String theirs, String ours) {
    double theirSum = 0;
    double ourSum = 0;
    double worst = 0;
    for (EditQuery query : queries) {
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

  static String from(String datasource, String sql) {
    return sql.replace("FROM edits", "FROM " + datasource);
  }

  static String resource(String name) throws IOException {
    return Resources.toString(Resources.getResource("edits/" + name), UTF_8);
  }
}
