package io.millrace.fleet.admin;

import io.millrace.fleet.client.Specs;
import io.millrace.fleet.inputs.StreamOffsets;
import io.millrace.fleet.kafka.Topics;
import io.millrace.fleet.protocol.StreamSpec;
import io.millrace.pipeline.Source;
import java.util.List;
import java.util.function.Predicate;

/** Makes ready what a stream needs before its spec is in force: its inbox, and where it starts. */
public record StreamPreparer(
    Topics topics, Specs specs, StreamOffsets offsets, OffsetWriter offsetWriter) {
  void prepare(StreamSpec stream, Source source) {
    String datasource = stream.id().datasource();
    if (stream.relayed() || source instanceof Source.Delivered) {
      topics.create(stream.relayed() ? topics.relay(datasource) : topics.inbox(datasource));
    }
    if (source instanceof Source.Kafka kafka) {
      Predicate<String> readBefore = readBefore(stream, kafka);
      offsets.inputs(List.of(stream)).stream()
          .filter(each -> !readBefore.test(each.topic().name()))
          .forEach(each -> offsetWriter.seed(each, kafka.fromEarliest()));
    }
  }

  /** The topics that the stream's earlier spec had on the same cluster. */
  private Predicate<String> readBefore(StreamSpec stream, Source.Kafka now) {
    StreamSpec earlier = specs.stream(stream.id().datasource()).orElse(null);
    return earlier != null
            && specs.compiles(earlier)
            && specs.source(earlier) instanceof Source.Kafka before
            && earlier.relayed() == stream.relayed()
            && (!stream.relayed() || before.servers().equals(now.servers()))
        ? before::reads
        : topic -> false;
  }
}
