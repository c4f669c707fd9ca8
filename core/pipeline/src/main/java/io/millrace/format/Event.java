package io.millrace.format;

import static java.util.Objects.requireNonNull;

import io.millrace.pipeline.Limits;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The fields that a pipeline reads, which a decoder fills for one event after another. */
public final class Event {
  private final Map<String, Field> byName = new HashMap<>();
  private final Predicate<String> discoverable;
  private final List<Field> discovered = new ArrayList<>();
  private final int namedCount;
  private final List<Field> fields = new ArrayList<>();

  /** An event with the named fields, and any others of the input that the predicate accepts. */
  public Event(Collection<String> names, Predicate<String> discoverable) {
    this.discoverable = discoverable;
    names.forEach(this::add);
    namedCount = fields.size();
    forgetDiscovered();
  }

  /** One of the named fields. */
  public Field field(String name) {
    return requireNonNull(byName.get(name), name);
  }

  /** The discoverable fields that have been met. The list grows as events are decoded. */
  public List<Field> discovered() {
    return discovered;
  }

  /** Ends a batch of input, so that neither its bytes nor its stray field names are kept. */
  public void forgetDiscovered() {
    List<Field> unnamed = fields.subList(namedCount, fields.size());
    unnamed.forEach(field -> byName.remove(field.name()));
    unnamed.clear();
    fields.forEach(Field::release);
    discovered.clear();
    fields.stream().filter(field -> discoverable.test(field.name())).forEach(discovered::add);
  }

  /** The field that a name in the input fills, or null if nothing reads it. */
  @Nullable Field find(String name) {
    Field field = byName.get(name);
    if (field != null || !discoverable.test(name)) {
      return field;
    }
    if (discovered.size() == Limits.DISCOVERED_DIMENSIONS) {
      throw new BadEventException(
          BadEventException.Kind.LIMIT,
          "field \"%s\" is past the limit of %d discovered dimensions"
              .formatted(BadEventException.excerpt(name), Limits.DISCOVERED_DIMENSIONS));
    }
    field = add(name);
    discovered.add(field);
    return field;
  }

  void clear() {
    for (int i = 0; i < fields.size(); i++) {
      fields.get(i).setNull();
    }
  }

  private Field add(String name) {
    Field field = new Field(name);
    byName.put(name, field);
    fields.add(field);
    return field;
  }
}
