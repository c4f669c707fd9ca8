package io.millrace.system.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Iterables;
import com.google.common.io.Closer;
import io.millrace.catalog.Catalog;
import io.millrace.catalog.CatalogUpdate;
import io.millrace.catalog.Manifests;
import io.millrace.catalog.SegmentFile;
import io.millrace.chunk.Chunk;
import io.millrace.columns.Concatenation;
import io.millrace.columns.Dimension;
import io.millrace.columns.EncodedBlock;
import io.millrace.columns.Interval;
import io.millrace.columns.Rows;
import io.millrace.columns.Schema;
import io.millrace.columns.SortedRows;
import io.millrace.control.query.RealtimeClient;
import io.millrace.druid.view.LiveRows;
import io.millrace.druid.view.RowStore;
import io.millrace.fleet.protocol.LiveScan;
import io.millrace.fleet.protocol.RealtimeServer;
import io.millrace.fleet.settings.RealtimeSettings;
import io.millrace.ingest.Ingested;
import io.millrace.ingest.Ingester;
import io.millrace.query.LiveSource;
import io.millrace.realtime.http.RealtimeHttp;
import io.millrace.realtime.sql.ScanRoutes;
import io.millrace.storage.DeepStorage;
import io.millrace.storage.LocalStorage;
import io.millrace.system.fixtures.Certificates;
import io.millrace.system.fixtures.Sql;
import io.smallrye.config.SmallRyeConfigBuilder;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Both ends of the way by which SQL gets live rows, on real ports. */
class LiveScanTest {
  private static final String SCHEMA =
      """
      'timestampSpec':{'column':'ts','format':'millis'},
      'dimensionsSpec':{'useSchemaDiscovery':true,'dimensions':['tags'],'dimensionExclusions':['u']},
      'metricsSpec':[{'type':'HLLSketchBuild','name':'users','fieldName':'u'}]""";
  private static final Interval DAY = new Interval(0, 86_400_000);
  private static final String SUM = "SELECT sum(n) FROM test";

  @TempDir private Path folder;
  private final Closer closer = Closer.create();
  private DeepStorage storage;
  private Sql sql;

  @BeforeEach
  void openStorage() {
    storage = new LocalStorage(folder.resolve("deep"));
    sql = new Sql(storage);
  }

  @AfterEach
  void stop() throws IOException {
    closer.close();
  }

  @Test
  void columnsHaveTheTypesAndValuesOfTheirFile() throws IOException {
    List<Rows> blocks =
        List.of(
            block("{'ts':2,'tags':'a','n':1,'any':'x','u':'p'}"),
            block("{'ts':1,'tags':['b','c'],'n':2.5,'any':7,'doc':{'k':[1]}}"));
    List<RealtimeServer> live = List.of(new Server(blocks, Map.of()).heartbeat());
    Sql.Answer types = sql.run("DESCRIBE test", live);
    Sql.Answer rows = sql.run("FROM test ORDER BY __time", live);

    SortedRows sorted = new SortedRows(new Concatenation(blocks), 0);
    SegmentFile file =
        SegmentFile.upload(storage, "test", DAY, sorted, null, SegmentFile.Copy.NONE);
    CatalogUpdate append = new CatalogUpdate.Append(List.of(file), List.of());
    new Manifests(storage).write(new Catalog("test").commit(append, null, 0).orElseThrow());

    assertThat(types).isEqualTo(sql.run("DESCRIBE test", List.of()));
    assertThat(rows).isEqualTo(sql.run("FROM test ORDER BY __time", List.of()));
    assertThat(rows.rows()).hasSize(2);
  }

  @Test
  void itGivesBatchesOfOnlyTheColumnsAndBlocksThatAreAskedFor() throws IOException {
    Rows many = block("{'ts':5,'n':1,'other':'x'}").select(new int[60_000]);
    Server server = new Server(List.of(many, block("{'ts':9,'n':1}"), many, many), Map.of());
    RealtimeClient client = client(null, server.heartbeat());

    try (LiveSource.Snapshot snapshot = client.after("test", 0, List.of()).orElseThrow()) {
      server.rows.add(0, ByteBuffer.wrap(EncodedBlock.encode(many)));
      LiveSource.Cursor cursor = snapshot.read(List.of("n"), List.of(new Interval(0, 9)));

      assertThat(cursor.next()).extracting(Rows::count).containsExactly(60_000, 60_000);
      Schema last = Iterables.getOnlyElement(cursor.next()).schema();
      assertThat(last.dimensions()).extracting(Dimension::name).containsExactly("n");
      assertThat(last.metrics()).isEmpty();
      assertThat(cursor.next()).isEmpty();
    }
  }

  @Test
  void aQueryGoesOnToAnotherServerBeforeOrInTheMiddleOfItsReading() throws IOException {
    List<Rows> blocks = List.of(block("{'ts':0,'n':3}"));
    Server gone = new Server(blocks, Map.of());
    gone.http.close();
    Server forgetful = new Server(blocks, Map.of());
    forgetful
        .http
        .router()
        .route(LiveScan.READ)
        .order(-1)
        .handler(
            call -> {
              forgetful.routes.close();
              call.next();
            });
    Server sound = new Server(blocks, Map.of());

    assertThat(
            sql.run(SUM, List.of(gone.heartbeat(), forgetful.heartbeat(), sound.heartbeat()))
                .value())
        .isEqualTo("3");
  }

  @Test
  void aSnapshotIsLetGoOnceItsLeaseIsOver() throws IOException {
    Server server = new Server(List.of(block("{'ts':0,'n':3}")), Map.of());
    RealtimeClient client =
        new RealtimeClient(List.of(server.heartbeat()), null, Duration.ofMillis(-1));
    LiveSource.Snapshot snapshot = client.after("test", 0, List.of()).orElseThrow();

    server.routes.expire();

    assertThatThrownBy(snapshot.read(List.of(), List.of(DAY))::next).hasMessageContaining("let go");
  }

  @Test
  void itTakesTheTokenOfTheHeartbeatAndWithTlsTheAuthorityOfTheCertificate() throws Exception {
    Certificates own = Certificates.make(folder, "realtime");
    Server server =
        new Server(
            List.of(block("{'ts':0,'n':3}")),
            Map.of(
                "millrace.realtime.tls.certificate-file", own.certificate().toString(),
                "millrace.realtime.tls.key-file", own.key().toString()));
    Path other = Certificates.make(folder, "other").certificate();

    assertThat(sql.run(SUM, client(own.certificate(), server.heartbeat())).value()).isEqualTo("3");
    assertThat(
            List.of(
                client(own.certificate(), server.heartbeat("another token")),
                client(other, server.heartbeat()),
                client(null, server.heartbeat())))
        .allMatch(client -> client.after("test", 0, List.of()).isEmpty());
  }

  private static RealtimeClient client(Path authorities, RealtimeServer server) throws IOException {
    return new RealtimeClient(List.of(server), authorities, Duration.ofMinutes(1));
  }

  private static Rows block(String event) throws IOException {
    List<Rows> blocks = new ArrayList<>();
    new Ingester(Ingested.pipeline(Ingested.JSON, SCHEMA))
        .ingest(
            "events",
            0,
            new Chunk(Chunk.Place.START, Ingested.json(event).getBytes(UTF_8)),
            (interval, rows) -> blocks.add(rows));
    return Iterables.getOnlyElement(blocks);
  }

  /** It holds one segment of the datasource {@code test}. */
  private final class Server {
    private final LiveRows<Integer> rows;
    private final RealtimeHttp http;
    private final ScanRoutes routes;

    Server(List<Rows> blocks, Map<String, String> settings) throws IOException {
      RowStore store = new RowStore(Files.createTempDirectory(folder, "rows"), 64 << 20);
      closer.register(store::close);
      rows = store.open(DAY);
      blocks.forEach(block -> rows.add(0, ByteBuffer.wrap(EncodedBlock.encode(block))));
      http =
          new RealtimeHttp(
              new SmallRyeConfigBuilder()
                  .withDefaultValues(settings)
                  .withMapping(RealtimeSettings.class, "millrace.realtime")
                  .build()
                  .getConfigMapping(RealtimeSettings.class, "millrace.realtime"));
      closer.register(http::close);
      routes =
          new ScanRoutes(
              http.router(),
              (datasource, commit, positions) -> Optional.of(List.of(rows.snapshot())),
              Clock.systemUTC());
    }

    RealtimeServer heartbeat() {
      return heartbeat(routes.token());
    }

    RealtimeServer heartbeat(String token) {
      Map<String, RealtimeServer.Held> held = Map.of("test", new RealtimeServer.Held(0, 1));
      return new RealtimeServer(0, http.url(), false, false, held, Map.of(), token);
    }
  }
}
