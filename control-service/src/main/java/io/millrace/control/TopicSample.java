package io.millrace.control;

import static java.util.Objects.requireNonNullElse;

import io.millrace.chunk.BadInputException;
import io.millrace.event.Envelope;
import io.millrace.fleet.inputs.StreamTopics;
import io.millrace.fleet.kafka.Broker;
import io.millrace.pipeline.Source;
import io.millrace.preview.Sampler;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;

/** Reads a few records of a topic, in no group: its first, or its latest. */
record TopicSample(StreamTopics streamTopics, Broker cluster, Source.Kafka topic) {
  void read(Sampler sampler, int rows) {
    Set<TopicPartition> partitions =
        cluster.describe(streamTopics.names(topic, cluster)).values().stream()
            .flatMap(found -> Broker.partitions(found).stream())
            .collect(Collectors.toSet());
    if (partitions.isEmpty()) {
      throw new BadInputException("the topic " + topic.topics() + " does not exist");
    }
    Map<TopicPartition, Long> starts = cluster.offsets(partitions, OffsetSpec.earliest());
    Map<TopicPartition, Long> ends = cluster.offsets(partitions, OffsetSpec.latest());
    try (KafkaConsumer<byte[], byte[]> consumer =
        cluster.newConsumer(Map.of(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "earliest"))) {
      consumer.assign(partitions);
      starts.forEach(
          (partition, start) ->
              consumer.seek(
                  partition,
                  topic.fromEarliest()
                      ? start
                      : Math.max(start, ends.getOrDefault(partition, 0L) - rows)));
      // An empty topic is given time to bring its first event.
      while (!sampler.isDone() && (sampler.entries().isEmpty() || !isAtEnd(consumer, ends))) {
        if (isAtEnd(consumer, ends)) {
          sampler.noteEmptyInput();
        }
        for (ConsumerRecord<byte[], byte[]> record : consumer.poll(Duration.ofMillis(200))) {
          if (!sampler.isDone()) {
            sampler.read(sampled(record));
          }
        }
      }
    }
  }

  private static boolean isAtEnd(KafkaConsumer<?, ?> consumer, Map<TopicPartition, Long> ends) {
    return ends.entrySet().stream()
        .allMatch(end -> consumer.position(end.getKey()) >= end.getValue());
  }

  private static Sampler.KafkaRecord sampled(ConsumerRecord<byte[], byte[]> record) {
    List<Envelope.Entry> headers =
        Arrays.stream(record.headers().toArray())
            .map(header -> new Envelope.Entry(header.key(), header.value()))
            .toList();
    return new Sampler.KafkaRecord(
        requireNonNullElse(record.value(), new byte[0]),
        record.topic() + "-" + record.partition() + "@" + record.offset(),
        record.offset(),
        new Envelope(record.topic(), record.timestamp(), record.key(), headers));
  }
}
