package io.millrace.event;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a Kafka record has beside its value. */
public record Envelope(String topic, long timestamp, byte @Nullable [] key, List<Entry> headers) {
  /** One of the record's headers. */
  public record Entry(String name, byte @Nullable [] value) {}
}
