package io.millrace.system.peon;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Maps;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.millrace.catalog.OpenSegment;
import io.millrace.columns.Block;
import io.millrace.columns.Column;
import io.millrace.columns.Dimension;
import io.millrace.columns.EncodedBlock;
import io.millrace.columns.Interval;
import io.millrace.columns.NumberColumn;
import io.millrace.columns.Schema;
import io.millrace.columns.ValueType;
import io.millrace.druid.query.Brokers;
import io.millrace.druid.query.Encoding;
import io.millrace.druid.query.QueryEngine;
import io.millrace.druid.view.LiveRows;
import io.millrace.druid.view.RowStore;
import io.millrace.druid.view.RowsSnapshot;
import io.millrace.fleet.process.Lifecycle;
import io.millrace.fleet.settings.FleetSettings;
import io.millrace.fleet.stage.Problems;
import io.millrace.realtime.druid.Announcer;
import io.millrace.realtime.druid.DruidPeon;
import io.millrace.realtime.http.RealtimeHttp;
import io.millrace.system.fixtures.Checkout;
import io.smallrye.config.SmallRyeConfigBuilder;
import java.io.IOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The side of a replica that Druid sees, over rows that the test gives it. It needs no broker. */
final class Peon implements AutoCloseable {
  static final Interval HOUR = new Interval(0, 3_600_000);
  static final String INVENTORY = "/druid-internal/v1/segments";
  static final String CAPABILITIES = INVENTORY + "/loadCapabilities";
  private static final Schema SCHEMA =
      new Schema(
          List.of(new Dimension("level", ValueType.LONG, false)),
          List.of(),
          false,
          new Schema.Timing("ts", "iso", "{\"type\":\"none\"}"));

  final Problems problems = new Problems(line -> {});
  final MeterRegistry metrics = new SimpleMeterRegistry();

  /** Run by each query before it gets its rows. */
  volatile Runnable catchUp = () -> {};

  HttpClient client = HttpClient.newHttpClient();

  private final Lifecycle parts = new Lifecycle(problems);
  private final Map<OpenSegment.Id, LiveRows<Integer>> segments = new ConcurrentHashMap<>();
  private final RowStore store;
  private final RealtimeHttp http;
  private final Optional<DruidPeon> druid;

  /** The settings lack their prefix. Those that only the writer acts on need not be given. */
  Peon(Path folder, Map<String, String> overrides) {
    Map<String, String> all =
        new HashMap<>(
            Map.of(
                "druid.metadata-url",
                "jdbc:unused",
                "druid.coordinator-url",
                "http://127.0.0.1:" + Checkout.freePort()));
    all.putAll(overrides);
    SmallRyeConfigBuilder config = new SmallRyeConfigBuilder().withMapping(FleetSettings.class);
    all.forEach((name, value) -> config.withDefaultValue("millrace." + name, value));
    FleetSettings settings = config.build().getConfigMapping(FleetSettings.class);
    Path scratch = folder.resolve(UUID.randomUUID().toString());
    try {
      store = parts.own(new RowStore(scratch.resolve("rows"), 64 << 20));
      http = parts.own(new RealtimeHttp(settings.realtime()));
      QueryEngine engine =
          parts.own(new QueryEngine(scratch.resolve("queries"), Brokers.NONE, Clock.systemUTC()));
      druid =
          DruidPeon.start(
                  settings, http, engine, this::snapshots, problems, metrics, Clock.systemUTC())
              .map(parts::own);
    } catch (RuntimeException e) {
      parts.close();
      throw e;
    }
  }

  Announcer druid() {
    return druid.orElseThrow();
  }

  RealtimeHttp http() {
    return http;
  }

  String address() {
    return http.url().getAuthority();
  }

  /** Announces one more segment of {@code gauges}, in which the levels count up from 0. */
  long add(int partition, int rows) {
    long[] ones = LongStream.generate(() -> 1).limit(rows).toArray();
    List<Column> columns =
        Stream.of(ones, ones, LongStream.range(0, rows).toArray())
            .<Column>map(values -> new NumberColumn(values, new BitSet()))
            .toList();
    LiveRows<Integer> live = parts.own(store.open(HOUR));
    live.add(0, ByteBuffer.wrap(EncodedBlock.encode(new Block(SCHEMA, rows, columns))));
    segments.put(new OpenSegment.Id(HOUR, "v1", partition, 2), live);
    return druid().announce("gauges", segments);
  }

  HttpRequest.Builder request(String path) {
    return HttpRequest.newBuilder(http.url().resolve(path))
        .version(HttpClient.Version.HTTP_1_1)
        .timeout(Duration.ofMinutes(3));
  }

  HttpRequest.Builder post(String path, byte[] body) {
    return request(path).POST(HttpRequest.BodyPublishers.ofByteArray(body));
  }

  CompletableFuture<HttpResponse<byte[]>> begin(HttpRequest.Builder request) {
    return client.sendAsync(request.build(), HttpResponse.BodyHandlers.ofByteArray());
  }

  HttpResponse<byte[]> send(HttpRequest.Builder request) {
    return begin(request).join();
  }

  /** Asks for the changes after an earlier answer, or for everything. */
  CompletableFuture<HttpResponse<byte[]>> poll(@Nullable JsonNode after) {
    String from =
        after == null ? "-1" : after.at("/counter/counter") + "&hash=" + after.at("/counter/hash");
    return begin(
        request(INVENTORY + "?timeout=240000&counter=" + from)
            .header("Accept", Encoding.SMILE.contentType()));
  }

  void awaitProblem(String words) {
    Checkout.eventually("a problem")
        .untilAsserted(
            () -> assertThat(problems.current().values()).anyMatch(line -> line.contains(words)));
  }

  static JsonNode body(HttpResponse<byte[]> reply) throws IOException {
    return Encoding.of(reply.headers().firstValue("Content-Type").orElseThrow()).read(reply.body());
  }

  /** Reads JSON that has single quotes. */
  static JsonNode json(String text) throws IOException {
    return Encoding.JSON.read(text.replace('\'', '"').getBytes(UTF_8));
  }

  @Override
  public void close() {
    parts.close();
  }

  private Map<OpenSegment.Id, RowsSnapshot> snapshots(
      String datasource, Predicate<OpenSegment.Id> asked) {
    catchUp.run();
    return Map.copyOf(
        Maps.transformValues(Maps.filterKeys(segments, asked::test), LiveRows::snapshot));
  }
}
