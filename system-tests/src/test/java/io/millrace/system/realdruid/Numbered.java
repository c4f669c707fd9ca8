package io.millrace.system.realdruid;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.millrace.system.fixtures.Checkout;
import io.millrace.system.fixtures.Gauges;
import io.millrace.system.fixtures.Load;
import java.util.Map;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/** A datasource whose events are numbered, and are all in one hour. Its topic has its name. */
record Numbered(String name) {
  /** The first number of the rows that replace a stream's. */
  static final long REPLACING = 1_000_000_000;

  private static final String SCHEMA =
      """
      'dataSchema':{'dataSource':'%s','timestampSpec':{'column':'ts','format':'millis'},
        'dimensionsSpec':{'dimensions':[{'type':'long','name':'id'}]},
        'granularitySpec':{'segmentGranularity':'hour','rollup':false}}""";

  /** What Druid has of a stream's events, and how many rows that replace them. */
  record Totals(long count, long low, long high, long sum, long replacing) {
    /**
     * A run of consecutive events: from the first, or from a later one beside all replacing rows.
     */
    boolean isTrue(int replacingRows) {
      boolean consecutive =
          count == 0 || (count == high - low + 1 && sum == count * (low + high) / 2);
      return consecutive && replacing == (low == 0 ? 0 : replacingRows);
    }

    static Totals ofFirst(long events) {
      return new Totals(events, 0, events - 1, events * (events - 1) / 2, 0);
    }
  }

  /** Druid publishes this stream's rows only when it is suspended. */
  String stream() {
    return stream(5_000_000);
  }

  String stream(int rowsPerSegment) {
    return stream(
        ",'tuningConfig':{'type':'kafka','maxRowsPerSegment':%d,'publishPeriod':'%s'}"
            .formatted(rowsPerSegment, RealDruidFixture.PUBLISH_PERIOD));
  }

  /** With no period of its own. */
  String live() {
    return stream("");
  }

  private String stream(String tuning) {
    return """
        {'type':'kafka','spec':{%s,
          'ioConfig':{'type':'kafka','topic':'%s','inputFormat':{'type':'json'},'useEarliestOffset':true,
            'consumerProperties':{'bootstrap.servers':'%s'},'startDelay':'PT1S','period':'PT2S'}%s}}"""
        .formatted(SCHEMA.formatted(name), name, DruidPeer.KAFKA, tuning)
        .replace('\'', '"');
  }

  /** A job that replaces the hour with some rows. */
  String job(long first, int rows) {
    String data =
        LongStream.range(first, first + rows)
            .mapToObj(id -> "{\"ts\":%d,\"id\":%d}".formatted(Gauges.START, id))
            .collect(Collectors.joining("\n"));
    return """
        {'type':'index_parallel','spec':{%s,
          'ioConfig':{'inputSource':{'type':'inline','data':%s},'inputFormat':{'type':'json'}}}}"""
        .formatted(SCHEMA.formatted(name), TextNode.valueOf(data))
        .replace('\'', '"');
  }

  /** A task of the type compact or kill. */
  Map<String, String> task(String type) {
    return Map.of("type", type, "dataSource", name, "interval", "2025/2026");
  }

  /** Makes the topic, and sends it 50 events a second. */
  Load produce(int partitions, LongConsumer onSend) {
    RealDruidFixture.DRUID.createTopic(name, partitions);
    return produce(onSend);
  }

  /** The same, to a topic that is there. */
  Load produce(LongConsumer onSend) {
    return new Load(
        DruidPeer.KAFKA,
        name,
        50,
        id -> {
          onSend.accept(id);
          return "{\"ts\":%d,\"id\":%d}".formatted(Gauges.START + id, id);
        });
  }

  Totals totals(DruidPeer druid) {
    return totals(druid::row);
  }

  /** By an engine that answers SQL with one row. */
  Totals totals(Function<String, JsonNode> engine) {
    JsonNode row =
        engine.apply(
            """
            SELECT COUNT(*) %1$s AS n, MIN(id) %1$s AS lo, MAX(id) %1$s AS hi, SUM(id) %1$s AS total,
              COUNT(*) FILTER(WHERE id >= %2$d) AS replaced FROM %3$s"""
                .formatted("FILTER(WHERE id < " + REPLACING + ")", REPLACING, name));
    return new Totals(
        row.required("n").asLong(),
        row.required("lo").asLong(-1),
        row.required("hi").asLong(-1),
        row.required("total").asLong(),
        row.required("replaced").asLong());
  }

  /** The count and sum of the numbers, by a native query: Druid's SQL takes no long name. */
  JsonNode served(DruidPeer druid) {
    String query =
        """
        {"queryType":"timeseries","dataSource":"%s","granularity":"all","intervals":"2025/2026",
         "aggregations":[{"type":"count","name":"n"},{"type":"longSum","name":"total","fieldName":"id"}]}""";
    return druid.broker.post("/druid/v2", query.formatted(name)).path(0).path("result");
  }

  void awaitServed(DruidPeer druid, long events) {
    Checkout.eventually("Druid to serve exactly " + events + " events")
        .until(
            () -> served(druid),
            found ->
                found.path("n").asLong() == events
                    && found.path("total").asLong() == Totals.ofFirst(events).sum());
  }
}
