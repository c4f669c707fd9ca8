package io.millrace.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Strings;
import com.google.common.collect.Maps;
import io.millrace.hbase.HBaseConnector;
import io.millrace.hdfs.Hadoop;
import io.millrace.pipeline.HBaseCluster;
import io.millrace.pipeline.Sink;
import io.millrace.pipeline.Source;
import io.millrace.sink.RowSink;
import io.millrace.source.RowLookup;
import io.millrace.spec.LilySpec;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.spi.ToolProvider;
import java.util.stream.Collectors;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptorBuilder;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;
import org.apache.hadoop.hbase.replication.ReplicationPeerConfig;
import org.apache.hadoop.hbase.util.Bytes;
import org.apache.hadoop.hdfs.DistributedFileSystem;

/**
 * Real HBase, HDFS and Solr, with a table, and a Lily definition whose morphline uses a command
 * from a plugin.
 */
final class Indexing implements AutoCloseable {
  static final byte[] DATA = Bytes.toBytes("data");

  private static final String MORPHLINE =
      """
      morphlines : [{
        id : notes
        importCommands : ["org.kitesdk.**", "com.ngdata.**", "com.example.html.*"]
        commands : [
          { extractHBaseCells { mappings : [
            { inputColumn : "data:f1", outputField : data_f1, type : string, source : value }
            { inputColumn : "data:f2", outputField : data_f2, type : string, source : value }
            { inputColumn : "data:kg", outputField : kg, type : string, source : value }
          ] } }
          { htmlDropper { field : data_f2 } }
          { logTrace { format : "output record: {}", args : ["@{}"] } }
        ]
      }]""";

  final Path plugins;
  final Path definition;
  final String zookeeper;
  final String hdfs;
  final Connection hbase;
  final Table table;

  private final ModuleServer hadoop;
  private final ModuleServer solr;
  private final String solrZookeeper;
  private String solrUrl;

  Indexing(Path folder) throws IOException {
    hadoop =
        new ModuleServer(
            "plugins/hbase-endpoint", "io.millrace.endpoint.HBaseServer", folder.resolve("hbase"));
    plugins = Files.createDirectory(folder.resolve("plugins"));
    Path classes = folder.resolve("classes");
    tool(
        "javac",
        "-proc:none",
        "-cp",
        System.getProperty("java.class.path"),
        "-d",
        classes.toString(),
        Checkout.ROOT
            .resolve("examples/morphlines/html-dropper/HtmlDropperBuilder.java")
            .toString());
    tool(
        "jar", "cf", plugins.resolve("html-dropper.jar").toString(), "-C", classes.toString(), ".");
    definition =
        Files.writeString(
            folder.resolve("indexer.xml"),
            """
        <?xml version="1.0"?>
        <indexer table="notes" mapper="com.ngdata.hbaseindexer.morphline.MorphlineResultToSolrMapper">
          <param name="morphlineFile" value="%s"/>
        </indexer>"""
                .formatted(Files.writeString(folder.resolve("notes.conf"), MORPHLINE)));
    zookeeper = hadoop.answer();
    hdfs = hadoop.answer();
    solr = new ModuleServer("plugins/solr", "io.millrace.solr.SolrServer", folder.resolve("solr"));
    Configuration settings = new Configuration();
    settings.set("hbase.zookeeper.quorum", zookeeper);
    hbase = ConnectionFactory.createConnection(settings);
    table = create("notes");
    solrZookeeper = solr.answer();
    solrUrl = solr.answer();
  }

  /** A table of three regions, whose family is replicated. */
  Table create(String name) throws IOException {
    try (Admin admin = hbase.getAdmin()) {
      admin.createTable(
          TableDescriptorBuilder.newBuilder(TableName.valueOf(name))
              .setColumnFamily(ColumnFamilyDescriptorBuilder.newBuilder(DATA).setScope(1).build())
              .build(),
          Bytes.toByteArrays(new String[] {"row3", "row6"}));
    }
    return hbase.getTable(TableName.valueOf(name));
  }

  Map<String, String> parameters() {
    return Map.of(
        "hbase.zookeeper.quorum", zookeeper, "solr.zk", solrZookeeper, "solr.collection", "lots");
  }

  String spec() throws IOException {
    return LilySpec.convert(Files.readString(definition), parameters()).toString();
  }

  void replicateTo(Api connector) throws IOException {
    try (Admin admin = hbase.getAdmin()) {
      admin.addReplicationPeer(
          "millrace",
          ReplicationPeerConfig.newBuilder()
              .setReplicationEndpointImpl("io.millrace.endpoint.MillraceEndpoint")
              .putConfiguration(
                  "millrace.url", "http://127.0.0.1:" + connector.port() + "/v1/post/notes")
              .build());
    }
  }

  String runDefinition(Path data) throws IOException, InterruptedException {
    ProcessBuilder command =
        Checkout.command("millrace", "run", definition, "--data-dir", data, "--plugins", plugins);
    parameters().forEach((name, value) -> command.command().add("--param=" + name + "=" + value));
    Process run = command.redirectErrorStream(true).start();
    String said = new String(run.getInputStream().readAllBytes(), UTF_8);
    assertThat(run.waitFor()).as(said).isZero();
    return said;
  }

  /** Puts, updates and deletes, which hit the same few rows again and again. */
  void change(int round) throws IOException {
    Random random = new Random(round);
    for (int i = 0; i < 100; i++) {
      String row = "row" + random.nextInt(300);
      switch (random.nextInt(3)) {
        case 0 -> table.delete(new Delete(Bytes.toBytes(row)));
        case 1 -> table.put(put(row, "f1", round + "." + i));
        default -> table.put(put(row, "f2", "<b>" + round + "</b>"));
      }
    }
  }

  /** Changes a table, and waits until each region has the change. */
  void alter(Table which, UnaryOperator<TableDescriptorBuilder> change) throws IOException {
    try (Admin admin = hbase.getAdmin()) {
      admin.modifyTable(
          change.apply(TableDescriptorBuilder.newBuilder(which.getDescriptor())).build());
    }
  }

  void drop(Table which) throws IOException {
    try (Admin admin = hbase.getAdmin()) {
      admin.disableTable(which.getName());
      admin.deleteTable(which.getName());
    }
  }

  RowSink sink(Table target) {
    return requireNonNull(
        new HBaseConnector()
            .sink(new Sink.HBase(cluster(), target.getName().getNameAsString(), "id", "data")));
  }

  RowLookup lookup(String tables) {
    return new HBaseConnector().lookup(new Source.HBase(cluster(), tables, tables, List.of()));
  }

  /** The client that Millrace shares, which is not to be closed. */
  DistributedFileSystem files() throws IOException {
    return (DistributedFileSystem) FileSystem.get(URI.create(hdfs), Hadoop.configuration());
  }

  /** The cells are a qualifier and then its text, in turn. */
  static Put put(String row, String... cells) {
    Put put = new Put(Bytes.toBytes(row));
    for (int i = 0; i < cells.length; i += 2) {
      put.addColumn(DATA, Bytes.toBytes(cells[i]), Bytes.toBytes(cells[i + 1]));
    }
    return put;
  }

  void toggleSolr() throws IOException {
    solrUrl = solr.toggle();
  }

  /** What each row's document should hold. */
  Map<String, String> inHBase() throws IOException {
    Map<String, String> rows = new TreeMap<>();
    try (ResultScanner scanner = table.getScanner(new Scan())) {
      for (Result row : scanner) {
        Function<String, String> cell =
            qualifier ->
                Strings.nullToEmpty(Bytes.toString(row.getValue(DATA, Bytes.toBytes(qualifier))));
        rows.put(
            Bytes.toString(row.getRow()),
            cell.apply("f1") + "|" + cell.apply("f2").replaceAll("</?b>", ""));
      }
    }
    return rows;
  }

  Map<String, String> inSolr() throws IOException, InterruptedException {
    return askSolr("select?q=*:*&rows=1000000")
        .at("/response/docs")
        .valueStream()
        .collect(
            Collectors.toMap(
                doc -> doc.get("id").asText(),
                doc -> doc.path("data_f1").asText() + "|" + doc.path("data_f2").asText()));
  }

  JsonNode askSolr(String request) throws IOException, InterruptedException {
    return new Api(URI.create(solrUrl).getPort()).json("GET", "/solr/lots/" + request, "");
  }

  void awaitEqual() {
    Checkout.eventually("Solr to equal HBase")
        .pollInterval(Duration.ofSeconds(1))
        .untilAsserted(
            () -> {
              new Api(URI.create(solrUrl).getPort())
                  .json("POST", "/solr/lots/update?commit=true", "{}");
              assertThat(Maps.difference(inHBase(), inSolr()).toString()).isEqualTo("equal");
            });
  }

  @Override
  public void close() throws IOException {
    hbase.close();
    solr.close();
    hadoop.close();
  }

  private HBaseCluster cluster() {
    return new HBaseCluster(zookeeper, null);
  }

  private static void tool(String name, String... arguments) {
    assertThat(ToolProvider.findFirst(name).orElseThrow().run(System.err, System.err, arguments))
        .isZero();
  }
}
