package io.millrace.fleet.stage;

import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A stage's state. */
public interface KeyValues {
  byte @Nullable [] get(String key);

  /** No value deletes the key. */
  void put(String key, byte @Nullable [] value);

  /** Visits the values whose keys start with a prefix, in the order of their keys. */
  void scan(String prefix, Consumer<byte[]> visitor);
}
