package io.millrace.event;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A place in an event that something reads: a top-level key, or one inside a nested value.
 *
 * <p>A decoder steps into an object at a branch. Anywhere else it fills {@link #field} with the
 * whole value, and then calls {@link #filled}.
 */
public final class Slot {
  public final Field field;
  private final Map<String, Slot> children = new HashMap<>();
  private final List<Consumer<@Nullable Object>> readers = new ArrayList<>();
  private final boolean stored;
  private boolean direct = true;

  /** The field is {@code stored} if the pipeline reads it, and not only a scratch place. */
  Slot(Field field, boolean stored) {
    this.field = field;
    this.stored = stored;
  }

  /** Whether only places inside the value are read. */
  public boolean isBranch() {
    return !direct && !stored && readers.isEmpty();
  }

  /** Whether nothing but its own field reads the value. */
  public boolean isDirect() {
    return direct;
  }

  public @Nullable Slot child(String key) {
    return children.get(key);
  }

  void addChild(String key, Slot child) {
    children.put(key, child);
    direct = false;
  }

  void addReader(Consumer<@Nullable Object> reader) {
    readers.add(reader);
    direct = false;
  }

  public void filled() {
    if (!direct) {
      Object value = field.value();
      readers.forEach(reader -> reader.accept(value));
      children.forEach(
          (key, child) -> child.set(value instanceof Map<?, ?> map ? map.get(key) : null));
    }
  }

  public void set(@Nullable Object value) {
    field.set(value);
    filled();
  }
}
