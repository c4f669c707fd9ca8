package io.millrace.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.columns.Interval;
import io.millrace.ingest.Ingested;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.LongStream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** Specs and events of one simple shape, for every system test. */
final class Gauges {
  static final long START = Interval.millis("2025-01-01T00:00:00.000Z");

  private Gauges() {}

  /** Event number {@code id}. One in seven is hours late. */
  static String event(long id) {
    return "{\"ts\":%d,\"id\":%d,\"site\":\"%s\",\"litres\":%d}"
        .formatted(time(id), id, site(id), litres(id));
  }

  /** The same, but of each thousand the first is broken and the second is filtered. */
  static String spoilt(long id) {
    String event = event(id);
    return id % 1_000 == 0
        ? event.substring(0, 20)
        : id % 1_000 == 1 ? event.replace(site(id), "test") : event;
  }

  static long time(long id) {
    return START + id * 10 - (id % 7 == 0 ? Duration.ofHours(1 + id % 3).toMillis() : 0);
  }

  static String site(long id) {
    return "site" + id * 31 % 997;
  }

  static long litres(long id) {
    return id * 17 % 1_000;
  }

  static List<String> events(long from, long to) {
    return LongStream.range(from, to).mapToObj(Gauges::event).toList();
  }

  /** With roll-up, rows are by minute and site. Without, each has its event's id. */
  static String streamSpec(
      String datasource, String topic, String servers, boolean rollup, String tuning) {
    String io =
        "'topic':'%s','useEarliestOffset':true,'consumerProperties':{'bootstrap.servers':'%s'}"
            .formatted(topic, servers);
    return spec("kafka", datasource, rollup, io, tuning);
  }

  static String batchSpec(
      String datasource, Path file, boolean rollup, boolean append, String tuning) {
    String io =
        "'inputSource':{'type':'local','files':['%s']},'appendToExisting':%b"
            .formatted(file, append);
    return spec("index_parallel", datasource, rollup, io, tuning);
  }

  /** Single quotes stand for double ones, and backticks for single ones. */
  static String spec(String type, String datasource, boolean rollup, String io, String tuning) {
    return """
        {'type':'%s','spec':{
          'dataSchema':{
            'dataSource':'%s',
            'timestampSpec':{'column':'ts','format':'millis'},
            'dimensionsSpec':{'dimensions':['site'%s]},
            'metricsSpec':[{'type':'count','name':'count'},{'type':'longSum','name':'litres','fieldName':'litres'}],
            'transformSpec':{'filter':{'type':'not','field':{'type':'selector','dimension':'site','value':'test'}}},
            'granularitySpec':{'segmentGranularity':'hour','queryGranularity':'minute','rollup':%b}},
          'ioConfig':{'inputFormat':{'type':'json'},%s},
          'tuningConfig':{%s}}}"""
        .formatted(
            type, datasource, rollup ? "" : ",{'type':'long','name':'id'}", rollup, io, tuning)
        .replace('\'', '"')
        .replace('`', '\'');
  }

  /** A spec whose JSON events go to a sink as they are. */
  static String sinkSpec(String type, String name, String source, String sink) {
    return Ingested.json(
        "{'type':'%s','dataSchema':{'dataSource':'%s'},'ioConfig':{%s,'inputFormat':{'type':'json'},'sink':{%s}}}"
            .formatted(type, name, source, sink));
  }

  /** Sends lines round the topic's partitions. The producer retries through any outage. */
  static void produce(String servers, String topic, Iterable<String> lines) {
    Map<String, Object> config =
        Map.of(
            "bootstrap.servers",
            servers,
            "delivery.timeout.ms",
            300_000,
            "max.block.ms",
            300_000,
            "batch.size",
            1 << 18,
            "linger.ms",
            50);
    AtomicReference<Exception> failure = new AtomicReference<>();
    try (Producer<byte[], byte[]> producer =
        new KafkaProducer<>(config, new ByteArraySerializer(), new ByteArraySerializer())) {
      int partitions = producer.partitionsFor(topic).size();
      int count = 0;
      for (String line : lines) {
        producer.send(
            new ProducerRecord<>(topic, count++ % partitions, null, line.getBytes(UTF_8)),
            (sent, error) -> failure.compareAndSet(null, error));
      }
    }
    assertThat(failure.get()).isNull();
  }
}
