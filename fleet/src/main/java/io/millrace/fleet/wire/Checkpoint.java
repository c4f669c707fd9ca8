package io.millrace.fleet.wire;

import org.apache.kafka.common.TopicPartition;

/**
 * How far an application has processed a partition.
 *
 * @param keepFrom the oldest offset that it may still need
 */
public record Checkpoint(String topic, int partition, long next, long keepFrom) {
  public static String key(String application, TopicPartition partition) {
    return application + "/" + partition;
  }
}
