package io.millrace.fleet.streams;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.jspecify.annotations.Nullable;

/** Values of one kind, under one prefix of a task's store. Changes commit with the task. */
public final class Shelf<T> {
  private final KeyValueStore<String, byte[]> store;
  private final String prefix;
  private final Function<T, byte[]> encoder;
  private final Function<byte[], T> decoder;

  Shelf(
      KeyValueStore<String, byte[]> store,
      String name,
      Function<T, byte[]> encoder,
      Function<byte[], T> decoder) {
    this.store = store;
    this.prefix = name + "/";
    this.encoder = encoder;
    this.decoder = decoder;
  }

  public @Nullable T get(Object key) {
    byte[] value = store.get(prefix + key);
    return value == null ? null : decoder.apply(value);
  }

  public void put(Object key, T value) {
    store.put(prefix + key, encoder.apply(value));
  }

  public void delete(Object key) {
    // Unlike delete, this does not read the old value first.
    store.put(prefix + key, null);
  }

  /** Visits the values whose keys start with some text, in the order of their keys. */
  public void forEach(String keyStart, Consumer<T> visitor) {
    try (KeyValueIterator<String, byte[]> entries =
        store.prefixScan(prefix + keyStart, new StringSerializer())) {
      entries.forEachRemaining(entry -> visitor.accept(decoder.apply(entry.value)));
    }
  }

  public List<T> list(String keyStart) {
    List<T> values = new ArrayList<>();
    forEach(keyStart, values::add);
    return values;
  }
}
