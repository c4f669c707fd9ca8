package io.millrace.system.connectors;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import io.millrace.catalog.CatalogUpdate;
import io.millrace.catalog.SegmentFile;
import io.millrace.catalog.Verification;
import io.millrace.chunk.Chunk;
import io.millrace.chunk.Split;
import io.millrace.chunk.UnreachableException;
import io.millrace.columns.Interval;
import io.millrace.dialect.CompiledSpec;
import io.millrace.event.Row;
import io.millrace.fleet.ledger.Ledger;
import io.millrace.fleet.protocol.Counter;
import io.millrace.fleet.protocol.PipelineState;
import io.millrace.format.hbase.TableRow;
import io.millrace.hdfs.HdfsProvider;
import io.millrace.hdfs.HdfsSink;
import io.millrace.ingest.Ingested;
import io.millrace.pipeline.Pipeline;
import io.millrace.pipeline.RowSink;
import io.millrace.plugin.Plugins;
import io.millrace.sink.Loader;
import io.millrace.source.ConnectorContext;
import io.millrace.source.MorphlineCheck;
import io.millrace.source.SplitList;
import io.millrace.source.SplitReader;
import io.millrace.source.read.Splits;
import io.millrace.storage.DeepStorage;
import io.millrace.system.fixtures.Checkout;
import io.millrace.system.fixtures.Gauges;
import io.millrace.system.fixtures.InProcessFleet;
import io.millrace.system.fixtures.Indexing;
import io.millrace.system.fixtures.Replica;
import io.millrace.writer.WriterService;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptorBuilder;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.util.Bytes;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** HBase, HDFS and Solr, as sources and as sinks. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Order(2)
class HadoopIT {
  private static final int ROWS = 12_000;

  private Indexing servers;
  @TempDir private Path folder;

  @BeforeAll
  void start(@TempDir Path shared) throws IOException {
    servers = new Indexing(shared);
  }

  @AfterAll
  void stop() throws IOException {
    servers.close();
  }

  @Test
  void aLilyDefinitionIndexesATableAndThenFollowsItThroughAKillAndAnOutage() throws Exception {
    servers.table.put(
        IntStream.range(0, ROWS)
            .mapToObj(
                n ->
                    Indexing.put(
                        "row" + n, "f1", "é" + n, "f2", "<b>bold</b> " + "x".repeat(n % 400)))
            .toList());
    servers.table.put(Indexing.put("row5x", "f1", "refused", "kg", "heavy"));

    assertThat(servers.runDefinition(folder.resolve("data")))
        .contains(
            "Solr refused it",
            "read 12,001 = stored 12,000 + filtered 0 + rejected 1",
            "the rejects are in");
    servers.table.delete(new Delete(Bytes.toBytes("row5x")));
    assertThat(Maps.difference(servers.inHBase(), servers.inSolr()).toString()).isEqualTo("equal");

    try (InProcessFleet fleet =
            new InProcessFleet(folder, Map.of("plugins-dir", servers.plugins.toString()));
        Replica connector = fleet.apart("connector-service", Map.of());
        Replica parser =
            fleet.apart(
                "parser-service", Map.of("MILLRACE_PLUGINS_DIR", servers.plugins.toString()))) {
      scanWhileRowsChange(fleet.fleet().contexts().unrestricted());
      fleet.restart(new WriterService());
      fleet.submitStream(servers.spec());
      servers.replicateTo(connector.api());
      changeAndDeleteRows();

      for (int round = 0; round < 30; round++) {
        servers.change(round);
        if (round == 15) {
          Stream.of(connector, parser).forEach(Replica::kill);
          Stream.of(connector, parser).forEach(Replica::start);
        }
      }
      servers.awaitEqual();

      servers.toggleSolr();
      servers.change(30);
      Checkout.eventually("the problem")
          .until(() -> !fleet.fleet().sharedStatus().current("sink of notes"::equals).isEmpty());
      servers.toggleSolr();
      servers.awaitEqual();
      assertThat(fleet.client().ledger("notes").orElseThrow())
          .extracting(Ledger::rejected, Ledger::lost, Ledger::inFlight)
          .containsOnly(0L);
    }
  }

  private void changeAndDeleteRows() throws Exception {
    // The names of these columns are more than the connector takes in one request.
    servers.table.put(
        Indexing.put(
            "row4",
            IntStream.range(0, 2_000)
                .mapToObj(n -> n % 2 == 0 ? n + "q".repeat(7_000) : "")
                .toArray(String[]::new)));
    servers.table.put(Indexing.put("row1", "f2", "<b>changed</b>"));
    servers.table.delete(
        Lists.newArrayList(
            new Delete(Bytes.toBytes("row2")),
            new Delete(Bytes.toBytes("row3")).addColumns(Indexing.DATA, Bytes.toBytes("f1"))));
    servers.awaitEqual();
    assertThat(servers.inSolr())
        .containsEntry("row1", "é1|changed")
        .containsEntry("row3", "|bold xxx")
        .doesNotContainKey("row2");
  }

  @Test
  void hdfsIsInputSinkAndDeepStorage() throws IOException {
    try (InProcessFleet fleet =
        new InProcessFleet(folder, Map.of("deep-storage", servers.hdfs + "/deep"))) {
      fleet.startAll();
      Path local = Files.write(folder.resolve("events.json"), Gauges.events(0, 50_000));
      PipelineState copy =
          fleet.run(
              Gauges.sinkSpec(
                  "index_parallel",
                  "copy",
                  "'inputSource':{'type':'local','files':['%s']}".formatted(local),
                  "'type':'hdfs','path':'%s/events/2025'".formatted(servers.hdfs)));
      String job =
          Gauges.spec(
              "index_parallel",
              "weir",
              false,
              "'inputSource':{'type':'hdfs','paths':'%s/events/20*'}".formatted(servers.hdfs),
              "'splitHintSpec':{'maxSplitSize':1000000}");

      assertThat(copy.counts().get(Counter.STORED)).isEqualTo(50_000);
      assertThat(fleet.run(job).counts().get(Counter.SPLITS_PLANNED)).isGreaterThan(1);
      assertThat(fleet.run(job).counts().get(Counter.ROWS_HIDDEN)).isEqualTo(50_000);
      assertThat(
              fleet
                  .edit("weir", new CatalogUpdate.Kill(Interval.ETERNITY))
                  .counts()
                  .get(Counter.FILES_DELETED))
          .isPositive();
      fleet.published("weir").assertHolds(LongStream.range(0, 50_000));
      assertThat(Verification.of("weir", fleet.fleet().storage()))
          .extracting(Verification::faults, Verification::orphans)
          .containsOnly(List.of());
      assertThat(SegmentFile.stored(fleet.fleet().storage(), "weir"))
          .hasSameSizeAs(fleet.published("weir").files());
      assertThat(fleet.run(job.replace("20*", "19*")).job().failure()).contains("no file matches");
    }
  }

  @Test
  void hbaseTakesRowsInOrderAndGivesThemBackAsSegments() throws IOException {
    try (InProcessFleet fleet = new InProcessFleet(folder);
        Table table = servers.create("gauges")) {
      fleet.startAll();
      List<String> events =
          Lists.newArrayList(
              Gauges.event(1).replace(Gauges.site(1), "overwritten"),
              "{\"site\":\"keyless\"}",
              "{\"id\":7,\"other:a\":1}");
      events.addAll(Gauges.events(0, 500));
      String input =
          "'inputSource':{'type':'local','files':['%s']}"
              .formatted(Files.write(folder.resolve("events.json"), events));
      String sink =
          "'type':'hbase','zookeeper':'%s','table':'gauges','family':'data'"
              .formatted(servers.zookeeper);

      Ledger ledger =
          Ledger.of(List.of(fleet.run(Gauges.sinkSpec("index_parallel", "cells", input, sink))));

      assertThat(ledger).extracting(Ledger::stored, Ledger::rejected).containsExactly(501L, 2L);
      Result row = table.get(new Get(Bytes.toBytes("1")));
      assertThat(Bytes.toLong(row.getValue(Indexing.DATA, Bytes.toBytes("litres"))))
          .isEqualTo(Gauges.litres(1));
      String scan =
          Gauges.spec(
                  "index_parallel",
                  "weir",
                  false,
                  "'inputSource':{'type':'hbase','zookeeper':'%s','table':'regex:gau.*'}"
                      .formatted(servers.zookeeper),
                  "")
              .replace(
                  "{\"type\":\"json\"}",
                  Ingested.json(
                      "{'fields':[{'name':'ts','column':'data:ts','type':'long'},{'name':'litres','column':'data:litres','type':'long'},{'name':'site','column':'data:site'}]}"));
      fleet.run(scan);
      fleet.published("weir").assertHolds(LongStream.range(0, 500));
      assertThat(
              fleet
                  .run(scan.replace("\"table\":", "\"columns\":[\"dat:ts\"],\"table\":"))
                  .job()
                  .failure())
          .contains("has no family dat, only [data]");
      assertThat(
              fleet
                  .run(
                      Gauges.sinkSpec(
                          "index_parallel", "cells", input, sink.replace("gauges", "absent")))
                  .job()
                  .failure())
          .contains("no table absent");
    }
  }

  @Test
  void hbaseRefusesARowOnlyForAFaultOfItsOwn() throws IOException {
    try (Table table = servers.create("lots");
        RowSink sink = servers.sink(table)) {
      servers.alter(table, it -> it.setValue("hbase.server.keyvalue.maxsize", "1000"));
      List<Row> rows =
          List.of(row("a", "f", "fits"), row("b", "f", "x".repeat(2_000)), row("c", "new:f", "v"));

      Map<Integer, String> refused = sink.write(rows);
      assertThat(refused).containsOnlyKeys(1, 2);
      assertThat(refused.get(1)).contains("exceeds limit of 1000");
      assertThat(refused.get(2)).endsWith("family new does not exist");
      assertThat(table.exists(new Get(Bytes.toBytes("a")))).isTrue();

      servers.alter(table, it -> it.setReadOnly(true));
      assertThatThrownBy(() -> sink.write(rows))
          .isInstanceOf(UnreachableException.class)
          .hasMessageContaining("read only");

      servers.alter(
          table,
          it -> it.setReadOnly(false).setColumnFamily(ColumnFamilyDescriptorBuilder.of("new")));
      assertThat(sink.write(rows)).containsOnlyKeys(1);

      servers.alter(table, it -> it.removeColumnFamily(Indexing.DATA));
      assertThatThrownBy(() -> sink.write(rows)).hasMessageContaining("has no family data");
    }
  }

  @Test
  void aDroppedTableDoesNotHoldUpTheChangesOfTheOthers() throws IOException {
    try (Table kept = servers.create("day1");
        Table dropped = servers.create("day2")) {
      kept.put(Indexing.put("a", "f", "v"));
      servers.drop(dropped);
    }
    List<TableRow> changed =
        Stream.of("day2", "day2", "day1")
            .map(table -> new TableRow(table, Bytes.toBytes("a"), null, List.of()))
            .toList();

    assertThat(servers.lookup("day.").read(changed))
        .map(row -> row.cells() != null)
        .containsExactly(false, false, true);
    assertThatThrownBy(() -> servers.lookup("day2").read(changed)).hasMessageContaining("day2");
  }

  @Test
  void rowsInAnErasureCodedFolderCanBeReadOnceWritten() throws IOException {
    var coded = new org.apache.hadoop.fs.Path(servers.hdfs + "/coded");
    servers.files().mkdirs(coded);
    servers.files().setErasureCodingPolicy(coded, "RS-6-3-1024k");

    try (RowSink sink = new HdfsSink(coded.toUri()).open(Plugins.BUILT_IN)) {
      sink.write(List.of(row("a", "f", "v")));
      assertThat(servers.files().open(servers.files().listStatus(coded)[0].getPath()))
          .hasContent("{\"id\":\"a\",\"f\":\"v\"}");
    }
  }

  @Test
  void aFailedUploadToHdfsLeavesNoFileOrFolder() throws IOException {
    DeepStorage storage = new HdfsProvider().open(URI.create(servers.hdfs + "/failed"), Map.of());
    DeepStorage.Content<Void> failing =
        out -> {
          out.write(1);
          throw new IOException("cut short");
        };

    assertThatThrownBy(() -> storage.write("weir/day/one/index.zip", failing))
        .hasMessage("cut short");
    assertThat(servers.files().listStatus(new org.apache.hadoop.fs.Path("/failed/weir"))).isEmpty();
  }

  private static Row row(String id, String field, String value) {
    return new Row.Put(List.of("id", field), new Object[] {id, value});
  }

  private void scanWhileRowsChange(ConnectorContext context) throws IOException {
    Pipeline stream =
        new MorphlineCheck(folder, Plugins.BUILT_IN, context.morphlineOptions(access -> true))
            .apply(CompiledSpec.read(servers.spec(), folder))
            .pipeline();
    Pipeline scan = stream.reading(stream.source().once());
    try (Splits splits = new Splits(scan, context);
        Loader loader = new Loader(scan, context, new NoRetries())) {
      Split first = splits.list(SplitList.Purpose.JOB).splits().get(0);
      try (SplitReader reader = splits.open(first, Chunk.Place.START)) {
        Chunk stale = reader.next();
        servers.table.put(Indexing.put("row10", "f1", "newer"));
        servers.table.delete(new Delete(Bytes.toBytes("row100")));
        loader.load(first, stale);
      }
    }
    servers.awaitEqual();
  }
}
