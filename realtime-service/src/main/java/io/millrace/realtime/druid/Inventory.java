package io.millrace.realtime.druid;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.google.common.collect.EvictingQueue;
import com.google.common.collect.Sets;
import io.millrace.catalog.OpenSegment;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The segments that are announced to Druid, and the latest changes to them. Any thread may use it.
 */
final class Inventory {
  /** The position of a follower that knows nothing. */
  static final long NOWHERE = -1;

  static final int MAX_CHANGES = 1_000;

  /**
   * What is said of a segment's rows.
   *
   * @param columnTypes Druid's names for them, in the columns' order; empty to say nothing
   */
  record Content(Map<String, String> columnTypes, long rows) {}

  /**
   * A place in the log.
   *
   * @param hash tells this process's log from that of another at the same address
   */
  record Position(long counter, long hash) {}

  /** Druid's {@code ChangeRequestsSnapshot}. */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  record Changes(
      boolean resetCounter,
      @Nullable String resetCause,
      @Nullable Position counter,
      List<Change> requests) {
    /** Where they leave a follower. */
    long end() {
      return counter == null ? NOWHERE : counter.counter();
    }
  }

  private final long hash;
  private final Map<String, Map<OpenSegment.Id, Content>> announced = new TreeMap<>();
  private final Queue<Change> log = EvictingQueue.create(MAX_CHANGES);
  private final Set<Runnable> waiting = new LinkedHashSet<>();
  private long counter;
  private boolean ended;

  Inventory(long hash) {
    this.hash = hash;
  }

  /** Replaces a datasource's segments, and returns the position from which that is known. */
  synchronized long announce(String datasource, Map<OpenSegment.Id, Content> segments) {
    if (ended) {
      return counter;
    }
    List<Change> changes =
        difference(datasource, announced.getOrDefault(datasource, Map.of()), segments);
    announced.compute(
        datasource, (name, old) -> segments.isEmpty() ? null : new LinkedHashMap<>(segments));
    if (!changes.isEmpty()) {
      log.addAll(changes);
      counter += changes.size();
      waiting.forEach(Runnable::run);
      waiting.clear();
    }
    return counter;
  }

  /** Drops every segment, and takes no more. */
  synchronized long end() {
    List.copyOf(announced.keySet()).forEach(datasource -> announce(datasource, Map.of()));
    ended = true;
    return counter;
  }

  /** Whether the changes from there on are all in the log. */
  synchronized boolean knows(Position from) {
    return from.hash() == hash
        && from.counter() <= counter
        && from.counter() >= counter - log.size();
  }

  /** Empty if there is nothing to tell. */
  synchronized Optional<Changes> since(Position from) {
    List<Change> changes = new ArrayList<>();
    if (from.counter() < 0) {
      announced.forEach(
          (datasource, segments) -> changes.addAll(difference(datasource, Map.of(), segments)));
    } else if (!knows(from)) {
      return Optional.of(
          new Changes(true, "that position is not in this server's log", null, changes));
    } else if (from.counter() == counter) {
      return Optional.empty();
    } else {
      log.stream().skip(log.size() - (counter - from.counter())).forEach(changes::add);
    }
    return Optional.of(new Changes(false, null, new Position(counter, hash), changes));
  }

  /** Runs a task, which must not block, as soon as there is something to tell. */
  synchronized void await(Position from, Runnable task) {
    if (knows(from) && from.counter() == counter) {
      waiting.add(task);
    } else {
      task.run();
    }
  }

  synchronized void stopWaiting(Runnable task) {
    waiting.remove(task);
  }

  /** Drops come last, so that rows which move to another id are never without one. */
  private static List<Change> difference(
      String datasource, Map<OpenSegment.Id, Content> before, Map<OpenSegment.Id, Content> after) {
    List<Change> changes = new ArrayList<>();
    after.forEach(
        (id, content) -> {
          Content known = before.get(id);
          if (known == null) {
            changes.add(new Change.Load(Change.DataSegment.of(datasource, id)));
          }
          if (!content.columnTypes().isEmpty()
              && (known == null || !known.columnTypes().equals(content.columnTypes()))) {
            changes.add(Change.Columns.of(datasource, id, content));
          }
        });
    Sets.difference(before.keySet(), after.keySet())
        .forEach(id -> changes.add(new Change.Drop(Change.DataSegment.of(datasource, id))));
    return changes;
  }
}
