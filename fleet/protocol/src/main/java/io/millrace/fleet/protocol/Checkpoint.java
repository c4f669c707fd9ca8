package io.millrace.fleet.protocol;

import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * How far an application has processed a partition.
 *
 * @param keepFrom the oldest offset that it may still need
 * @param series changes when a stream is moved by hand, so that a relayed one can tell that from
 *     its own progress
 * @param bulkFrom no block from here up to {@code next} is live, so realtime servers can skip them
 */
public record Checkpoint(
    String topic, int partition, long next, long keepFrom, long series, @Nullable Long bulkFrom) {
  public Checkpoint(String topic, int partition, long next, long keepFrom, long series) {
    this(topic, partition, next, keepFrom, series, null);
  }

  /**
   * What a stream's checkpoints are kept under. A topic that was deleted and made again has another
   * id, so its offsets are never taken for the old one's.
   */
  public static String scope(String datasource, Object topicId) {
    return datasource + "/" + topicId;
  }

  public static String datasourceOf(String scope) {
    return scope.substring(0, scope.indexOf('/'));
  }

  public static String key(String application, TopicPartition partition) {
    return application + "/" + partition;
  }

  /** Whether a key is a stream's, in the topic of that id. */
  public static boolean isKeyOf(String key, Object topicId, TopicPartition partition) {
    return key.endsWith(key(scope("", topicId), partition));
  }
}
