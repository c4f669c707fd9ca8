package io.millrace.druid.query;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.columns.Concatenation;
import io.millrace.columns.EncodedBlock;
import io.millrace.columns.Interval;
import io.millrace.columns.Json;
import io.millrace.columns.Rows;
import io.millrace.columns.SortedRows;
import io.millrace.druid.extension.DruidExtensions;
import io.millrace.druid.view.LiveRows;
import io.millrace.druid.view.RowStore;
import io.millrace.druid.view.RowsSnapshot;
import io.millrace.druid.view.UnmergedStore;
import io.millrace.ingest.Ingested;
import io.millrace.ingest.Ingester;
import io.millrace.ingest.Outcome;
import io.millrace.pipeline.Pipeline;
import io.millrace.segment.SegmentZip;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.druid.java.util.common.Intervals;
import org.apache.druid.query.BySegmentQueryRunner;
import org.apache.druid.query.FinalizeResultsQueryRunner;
import org.apache.druid.query.Query;
import org.apache.druid.query.QueryPlus;
import org.apache.druid.query.QueryRunner;
import org.apache.druid.query.SegmentDescriptor;
import org.apache.druid.query.context.ResponseContext;
import org.apache.druid.query.planning.ExecutionVertex;
import org.apache.druid.query.policy.NoopPolicyEnforcer;
import org.apache.druid.query.spec.MultipleSpecificSegmentSpec;
import org.apache.druid.query.spec.SpecificSegmentQueryRunner;
import org.apache.druid.query.spec.SpecificSegmentSpec;
import org.apache.druid.segment.IndexIO;
import org.apache.druid.segment.QueryableIndex;
import org.apache.druid.segment.QueryableIndexSegment;
import org.apache.druid.segment.Segment;
import org.apache.druid.segment.column.ColumnConfig;
import org.apache.druid.timeline.SegmentId;
import org.apache.druid.utils.CompressionUtils;

/**
 * The datasource {@code test}, with a live segment for each of two hours. In its queries and
 * events, single quotes stand for double ones and backticks for single ones.
 */
final class LiveTable implements SegmentFinder, AutoCloseable {
  static final Interval FIRST = Interval.parse("2025-01-01T00:00:00.000Z/2025-01-01T01:00:00.000Z");
  static final Interval SECOND =
      Interval.parse("2025-01-01T01:00:00.000Z/2025-01-01T02:00:00.000Z");

  final QueryEngine engine;
  private final Path folder;
  private final Brokers brokers;
  private final Pipeline pipeline;
  private final RowStore store;
  private final Map<Interval, LiveRows<Integer>> live = new HashMap<>();
  private final Map<Interval, List<Rows>> blocks = new HashMap<>();
  private final Map<Interval, QueryableIndex> files = new HashMap<>();

  LiveTable(Path folder, String schema) {
    this(folder, schema, Brokers.NONE, Clock.systemUTC());
  }

  LiveTable(Path folder, String schema, Brokers brokers, Clock clock) {
    this.folder = folder;
    this.brokers = brokers;
    pipeline = Ingested.pipeline(Ingested.JSON, schema);
    store = UnmergedStore.in(folder.resolve("rows"));
    engine = new QueryEngine(folder.resolve("queries"), brokers, clock);
  }

  /** Adds one block, of events that are all in this hour. */
  LiveTable add(Interval hour, List<String> events) {
    Outcome outcome =
        new Ingester(pipeline)
            .ingestUnsplit(
                Ingested.poll(
                    events.stream().map(event -> Ingested.json(event).getBytes(UTF_8)).toList(),
                    List.of()),
                block -> {
                  ByteBuffer bytes = ByteBuffer.wrap(EncodedBlock.encode(block));
                  blocks
                      .computeIfAbsent(hour, unused -> new ArrayList<>())
                      .add(EncodedBlock.wrap(bytes));
                  live.computeIfAbsent(hour, store::open).add(0, bytes);
                  try (RowsSnapshot rows = live.get(hour).snapshot()) {
                    assertThat(rows.indexes()).hasSameSizeAs(blocks.get(hour));
                  }
                });
    assertThat(outcome.rejections()).isEmpty();
    return this;
  }

  @Override
  public Optional<Found> find(String datasource, Interval part, String version, int partition) {
    return live.entrySet().stream()
        .filter(each -> datasource.equals("test") && partition == 3 && each.getKey().encloses(part))
        .findAny()
        .map(each -> new Found(each.getKey(), each.getValue().snapshot()));
  }

  static String segments(Interval... parts) {
    return Stream.of(parts)
        .map(part -> "{'itvl':'%s','ver':'v','part':3}".formatted(part))
        .collect(Collectors.joining(",", "{'type':'segments','segments':[", "]}"));
  }

  /** A query of these fields. Unless they say otherwise, it reads both segments in one bucket. */
  static byte[] query(String fields, Encoding encoding) {
    ObjectNode query =
        (ObjectNode) json("{'dataSource':'test','intervals':" + segments(FIRST, SECOND) + "}");
    query.setAll((ObjectNode) json("{" + fields + "}"));
    if (query.path("queryType").asText().matches("timeseries|topN|groupBy")) {
      query.putIfAbsent("granularity", query.textNode("all"));
    }
    return encoding.write(query);
  }

  static JsonNode json(String text) {
    return Json.read(Ingested.json(text).getBytes(UTF_8), JsonNode.class);
  }

  Answer open(String fields) {
    return engine.open(query(fields, Encoding.SMILE), Encoding.SMILE, this);
  }

  JsonNode ask(String fields) {
    try (Answer answer = open(fields)) {
      ByteArrayOutputStream out = new ByteArrayOutputStream();
      answer.writeTo(out, Encoding.JSON);
      return Json.read(out.toByteArray(), JsonNode.class);
    }
  }

  /** What a Historical would answer, once each segment is published as a file. */
  JsonNode askFiles(String fields) throws IOException {
    try (Lookups lookups = new Lookups(brokers, Clock.systemUTC());
        Processing processing = new Processing(folder.resolve("historical"))) {
      return run(
          new QueryReader(lookups).read(query(fields, Encoding.JSON), Encoding.JSON).query(),
          processing);
    }
  }

  private <T> JsonNode run(Query<T> query, Processing processing) throws IOException {
    var factory = processing.lease(query).factory();
    var vertex = ExecutionVertex.of(query);
    var inputs = vertex.createSegmentMapFunction(NoopPolicyEnforcer.instance());
    List<QueryRunner<T>> runners = new ArrayList<>();
    for (SegmentDescriptor asked :
        ((MultipleSpecificSegmentSpec) vertex.getEffectiveQuerySegmentSpec()).getDescriptors()) {
      Interval hour = FIRST.encloses(Targets.interval(asked)) ? FIRST : SECOND;
      SegmentId id = SegmentId.of("test", Intervals.of(hour.toString()), "v", 3);
      Segment file =
          inputs.apply(Optional.of(new QueryableIndexSegment(file(hour), id))).orElseThrow();
      runners.add(
          new SpecificSegmentQueryRunner<>(
              new BySegmentQueryRunner<>(
                  id, asked.getInterval().getStart(), factory.createRunner(file)),
              new SpecificSegmentSpec(asked)));
    }
    var tools = factory.getToolchest();
    ResponseContext context = ResponseContext.createEmpty();
    context.initialize();
    var results =
        new FinalizeResultsQueryRunner<>(
                tools.mergeResults(factory.mergeRunners(processing.threads(), runners), true),
                tools)
            .run(QueryPlus.wrap(query), context);
    return Json.read(
        tools.decorateObjectMapper(DruidExtensions.mapper(), query).writeValueAsBytes(results),
        JsonNode.class);
  }

  byte[] zip(Interval hour) throws IOException {
    ByteArrayOutputStream zip = new ByteArrayOutputStream();
    SegmentZip.write(new SortedRows(new Concatenation(blocks.get(hour)), 0), hour, zip, 0);
    return zip.toByteArray();
  }

  private QueryableIndex file(Interval hour) throws IOException {
    if (!files.containsKey(hour)) {

      File unzipped = Files.createTempDirectory(folder, "file").toFile();
      CompressionUtils.unzip(new ByteArrayInputStream(zip(hour)), unzipped);
      files.put(
          hour, new IndexIO(DruidExtensions.mapper(), ColumnConfig.DEFAULT).loadIndex(unzipped));
    }
    return files.get(hour);
  }

  @Override
  public void close() {
    engine.close();
    files.values().forEach(QueryableIndex::close);
    live.values().forEach(LiveRows::close);
    store.close();
  }
}
