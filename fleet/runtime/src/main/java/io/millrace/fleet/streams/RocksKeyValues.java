package io.millrace.fleet.streams;

import io.millrace.fleet.stage.KeyValues;
import java.util.function.Consumer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.jspecify.annotations.Nullable;

/** A stage's state in its Streams task's store. */
record RocksKeyValues(KeyValueStore<String, byte[]> store) implements KeyValues {
  @Override
  public byte @Nullable [] get(String key) {
    return store.get(key);
  }

  @Override
  public void put(String key, byte @Nullable [] value) {
    // Unlike delete, this does not read the old value first.
    store.put(key, value);
  }

  @Override
  public void scan(String prefix, Consumer<byte[]> visitor) {
    try (KeyValueIterator<String, byte[]> entries =
        store.prefixScan(prefix, new StringSerializer())) {
      entries.forEachRemaining(entry -> visitor.accept(entry.value));
    }
  }
}
