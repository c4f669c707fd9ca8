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

  /** Deletes a key, and returns the value that it had. */
  public @Nullable T remove(Object key) {
    T value = get(key);
    delete(key);
    return value;
  }

  /** Deletes and returns the values whose keys are some text and then their own name. */
  public List<T> take(String keyStart, Function<T, String> name) {
    List<T> values = list(keyStart);
    values.forEach(value -> delete(keyStart + name.apply(value)));
    return values;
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
