package io.millrace.system.streams;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.fleet.ledger.Ledger;
import io.millrace.format.BinaryEvents;
import io.millrace.ingest.Ingested;
import io.millrace.system.fixtures.InProcessFleet;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

@Execution(ExecutionMode.SAME_THREAD)
class RegistryIT {
  private static final String GATE =
      "{'type':'record','name':'Gate','fields':[{'name':'height','type':'double'}]}";
  private static final String READING =
      "{'type':'record','name':'Reading','fields':[{'name':'ts','type':'long'},{'name':'gate','type':%s}]}";
  private static SchemaRegistry registry;

  @TempDir Path folder;

  @BeforeAll
  static void start() {
    registry = new SchemaRegistry();
  }

  @AfterAll
  static void stop() {
    registry.close();
  }

  @Test
  void aStreamOfAvroWaitsForItsRegistryAndRejectsAnUnknownId() throws Exception {
    registry.register("gate", "AVRO", Ingested.json(GATE), Map.of());
    int id =
        registry.register(
            "reading", "AVRO", Ingested.json(READING.formatted("'Gate'")), Map.of("Gate", "gate"));
    byte[] event = BinaryEvents.avro(READING.formatted(GATE), "{'ts':1,'gate':{'height':1.5}}");
    try (InProcessFleet fleet = new InProcessFleet(folder)) {
      fleet.startAll();
      String topic = fleet.newTopic(1);
      fleet.produce(
          List.of(
              new ProducerRecord<>(topic, "k1".getBytes(UTF_8), BinaryEvents.framed(0, id, event)),
              new ProducerRecord<>(topic, BinaryEvents.framed(0, 999, event))));

      registry.signal("STOP");
      fleet.submitStream(
          Ingested.json(
              """
          {'type':'kafka','dataSchema':{'dataSource':'gates','timestampSpec':{'column':'ts'},'dimensionsSpec':{'dimensions':['h','kafka.key']}},
           'ioConfig':{'topic':'%s','useEarliestOffset':true,'inputFormat':{'type':'kafka','keyFormat':{'type':'tsv','columns':['x']},'valueFormat':%s}}}"""
                  .formatted(topic, format("avro_stream", "avroBytesDecoder", registry.url()))));
      try {
        fleet.awaitProblem("cannot ask the schema registry");
      } finally {
        registry.signal("CONT");
      }

      Ledger ledger = fleet.awaitPublished("gates", 2);
      assertThat(ledger.firstRejects())
          .singleElement()
          .satisfies(
              reject ->
                  assertThat(reject.reason()).isEqualTo("the registry has no schema of id 999"));
      assertThat(fleet.rows("gates")).containsExactly("1 [1.5, k1]");
    }
  }

  @Test
  void protobufFollowsImportsAndMessageIndexes() throws Exception {
    registry.register(
        "gate-proto",
        "PROTOBUF",
        "syntax = \"proto3\"; package mill; message Gate { double height = 1; }",
        Map.of());
    int id =
        registry.register(
            "reading-proto",
            "PROTOBUF",
            "syntax = \"proto3\"; package mill; import \"gate.proto\"; message Other { string ts = 1; } message Reading { int64 ts = 1; mill.Gate gate = 3; }",
            Map.of("gate.proto", "gate-proto"));
    byte[] secondMessage = {2, 2};
    List<byte[]> records =
        List.of(
            BinaryEvents.framed(
                0, id, secondMessage, BinaryEvents.protobuf("ts: 4 gate { height: 2.5 }")));

    assertThat(
            Ingested.records(
                    Ingested.pipeline(
                        format("protobuf", "protoBytesDecoder", registry.url()),
                        "'metricsSpec':[]"),
                    records,
                    List.of())
                .rows())
        .containsExactly("4 h=2.5");
    assertThatThrownBy(
            () ->
                Ingested.records(
                    Ingested.pipeline(
                        format("protobuf", "protoBytesDecoder", registry.url() + "/wrong"),
                        "'metricsSpec':[]"),
                    records,
                    List.of()))
        .hasMessageContaining("there is no registry at that path");
  }

  private static String format(String type, String decoder, String url) {
    return "{'type':'%s','%s':{'type':'schema_registry','url':'%s'},'flattenSpec':{'fields':[{'type':'path','name':'h','expr':'$.gate.height'}]}}"
        .formatted(type, decoder, url);
  }
}
