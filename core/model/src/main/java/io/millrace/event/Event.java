package io.millrace.event;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The fields that a pipeline reads, which a decoder fills for one event after another. */
public final class Event {
  /** Every block carries the names of its columns, so their length is limited too. */
  private static final int AVERAGE_NAME_LENGTH = 64;

  /** A lower limit of columns leaves as much room for their names as this one. */
  private static final int USUAL_COLUMNS = 2_000;

  private static final int UNREAD_NAMES_KEPT = 500;

  private final Map<String, Field> byName = new HashMap<>();
  private final List<Field> fields = new ArrayList<>();
  private final List<Field> discovered = new ArrayList<>();
  private final Map<String, Optional<Slot>> slots = new HashMap<>();
  private final Set<String> flattened = new HashSet<>();
  private final Set<String> unread = new LinkedHashSet<>();
  private final Predicate<String> discoverable;
  private final Flatten flatten;
  private final Flattener flattener;
  private final int maxDiscovered;
  private final int namedCount;

  /** How many of the fields an event that was read to its end has had. */
  private int settledCount;

  private long discoveredNameLength;

  /** An event with the named fields, and any others of the input that the predicate accepts. */
  public Event(
      Collection<String> names,
      Predicate<String> discoverable,
      Flatten flatten,
      int maxDiscovered) {
    this.discoverable = discoverable;
    this.flatten = flatten;
    this.maxDiscovered = maxDiscovered;
    names.forEach(this::add);
    flatten.rules().forEach(rule -> flattened.add(rule.name()));
    List<Flatten.Rule> used =
        flatten.rules().stream()
            .filter(rule -> names.contains(rule.name()) || discoverable.test(rule.name()))
            .toList();
    used.stream().map(Flatten.Rule::name).filter(name -> !names.contains(name)).forEach(this::add);
    flattener = new Flattener(used, this::field);
    namedCount = fields.size();
    forgetDiscovered();
  }

  /** Whether anything reads a top-level key. */
  public boolean reads(String key) {
    return isDiscoverable(key) || find(key) != null;
  }

  /** One of the named fields. */
  public Field field(String name) {
    return requireNonNull(byName.get(name), name);
  }

  /** The discoverable fields that have been met. The list grows as events are decoded. */
  public List<Field> discovered() {
    return discovered;
  }

  public boolean isFlattened(Field field) {
    return flattened.contains(field.name());
  }

  /** Some of the input's names that nothing reads, among which a misspelt one may be found. */
  public Set<String> unread() {
    return unread;
  }

  /** Completes the event that a decoder has just filled. */
  public void finish() {
    settledCount = fields.size();
    flattener.finishEvent();
  }

  /** Ends a batch of input, so that neither its bytes nor its stray field names are kept. */
  public void forgetDiscovered() {
    forgetFrom(namedCount);
    settledCount = namedCount;
    fields.forEach(Field::release);
    discovered.clear();
    fields.stream().filter(field -> isDiscoverable(field.name())).forEach(discovered::add);
  }

  /**
   * Where the value of a top-level key goes, or null if nothing reads it. If this throws, the
   * decoder must forget every slot that it has been given.
   */
  public @Nullable Slot find(String inputKey) {
    Optional<Slot> known = slots.get(inputKey);
    if (known == null) {
      String key = flatten.foldCase() ? inputKey.toLowerCase(Locale.ROOT) : inputKey;
      Field own = flattened.contains(key) ? null : byName.get(key);
      if (own == null && !flattened.contains(key) && isDiscoverable(key)) {
        own = discover(key);
      }
      known = Optional.ofNullable(flattener.slot(key, own));
      slots.put(inputKey, known);
      if (known.isEmpty() && unread.size() < UNREAD_NAMES_KEPT) {
        unread.add(BadEventException.excerpt(key));
      }
    }
    return known.orElse(null);
  }

  /** Whether the spec itself reads a top-level key. */
  public boolean names(String key) {
    Field field = byName.get(key);
    return (field != null && fields.subList(0, namedCount).contains(field))
        || flatten.rules().stream()
            .anyMatch(
                rule -> rule instanceof Flatten.Chain chain && chain.keys().get(0).equals(key));
  }

  /** Gives a field a value from outside the payload, unless it has one. */
  public void supply(String name, @Nullable Object value) {
    Field field = byName.get(name);
    if (field == null && discoverable.test(name) && hasRoomFor(name)) {
      field = discover(name);
      settledCount = fields.size();
    } else if (field == null && discoverable.test(name)) {
      throw tooMany(name);
    }
    if (field != null && field.kind() == Field.Kind.NULL) {
      field.set(value);
    }
  }

  /** Fills a top-level key, if there is one and something reads it. */
  public void put(@Nullable String key, @Nullable Object value) {
    Slot slot = key == null || value == null ? null : find(key);
    if (slot != null) {
      slot.set(value);
    }
  }

  public void clear() {
    for (int i = 0; i < fields.size(); i++) {
      fields.get(i).setNull();
    }
    flattener.clearEvent();
  }

  private boolean isDiscoverable(String name) {
    return discoverable.test(name) && (flatten.discoverRoot() || flattened.contains(name));
  }

  private Field discover(String name) {
    if (!hasRoomFor(name)) {
      // What the event at fault brought would leave no room for its neighbours' fields.
      forgetFrom(settledCount);
      throw tooMany(name);
    }
    discoveredNameLength += name.length();
    Field field = add(name);
    discovered.add(field);
    return field;
  }

  private boolean hasRoomFor(String name) {
    return discovered.size() < maxDiscovered
        && discoveredNameLength + name.length()
            <= (long) AVERAGE_NAME_LENGTH * Math.max(maxDiscovered, USUAL_COLUMNS);
  }

  private BadEventException tooMany(String name) {
    return new BadEventException(
        BadEventException.Kind.LIMIT,
        "field \"%s\" is past the limit of %d discovered dimensions (tuningConfig.limits.columns)"
            .formatted(BadEventException.excerpt(name), maxDiscovered));
  }

  private void forgetFrom(int index) {
    List<Field> forgotten = fields.subList(index, fields.size());
    for (Field field : forgotten) {
      byName.remove(field.name());
      discoveredNameLength -= field.name().length();
    }
    discovered.subList(discovered.size() - forgotten.size(), discovered.size()).clear();
    forgotten.clear();
    slots.clear();
    flattener.forgetSlots();
  }

  private Field add(String name) {
    Field field = new Field(name);
    byName.put(name, field);
    fields.add(field);
    return field;
  }
}
