package io.millrace.parser;

import io.millrace.fleet.protocol.Frame;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.ProducerConfig;

/**
 * How much a stream's application takes in one poll. Large polls roll up best, but every stream may
 * have a backlog at once, and the heap is shared.
 *
 * <p>An application keeps the size that it started with. So a new one disturbs no other, and still
 * at most 4 are large and at most 24 are more than small.
 */
enum FetchSize {
  SMALL(256 << 10),
  MEDIUM(1 << 20),
  LARGE(8 << 20);

  final int bytes;

  FetchSize(int bytes) {
    this.bytes = bytes;
  }

  /** For one that starts as one of so many. */
  static FetchSize among(int applications) {
    if (applications <= 4) {
      return LARGE;
    }
    return applications <= 24 ? MEDIUM : SMALL;
  }

  /** The Streams settings that follow from it. */
  Map<String, Object> settings(Duration commitInterval) {
    Map<String, Object> settings = new HashMap<>();
    settings.put(ConsumerConfig.FETCH_MAX_BYTES_CONFIG, bytes);
    settings.put(ConsumerConfig.MAX_PARTITION_FETCH_BYTES_CONFIG, bytes);
    settings.put(ConsumerConfig.MAX_POLL_RECORDS_CONFIG, bytes / 64);
    settings.put(ProducerConfig.BATCH_SIZE_CONFIG, bytes / 32);
    settings.put(ProducerConfig.BUFFER_MEMORY_CONFIG, 2L * Frame.MAX_BYTES);
    // The broker gathers events into blocks worth sending, and a quiet stream seldom wakes.
    settings.put(ConsumerConfig.FETCH_MIN_BYTES_CONFIG, bytes / 8 * 7);
    if (this == SMALL) {
      settings.put(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, 3 * (int) commitInterval.toMillis());
    }
    settings.put(ConsumerConfig.HEARTBEAT_INTERVAL_MS_CONFIG, 3_000);
    settings.put(ConsumerConfig.RETRY_BACKOFF_MS_CONFIG, 500);
    return settings;
  }
}
