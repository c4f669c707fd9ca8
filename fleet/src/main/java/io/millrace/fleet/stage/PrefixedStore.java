package io.millrace.fleet.stage;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Values of one kind, under one prefix of a stage's state. */
public final class PrefixedStore<T> {
  private final KeyValues store;
  private final String prefix;
  private final Function<T, byte[]> encoder;
  private final Function<byte[], T> decoder;

  PrefixedStore(
      KeyValues store, String name, Function<T, byte[]> encoder, Function<byte[], T> decoder) {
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
    store.put(prefix + key, null);
  }

  /** Visits the values whose keys start with some text, in the order of their keys. */
  public void forEach(String keyStart, Consumer<T> visitor) {
    store.scan(prefix + keyStart, value -> visitor.accept(decoder.apply(value)));
  }

  public List<T> list(String keyStart) {
    List<T> values = new ArrayList<>();
    forEach(keyStart, values::add);
    return values;
  }
}
