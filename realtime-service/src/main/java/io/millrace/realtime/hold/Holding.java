package io.millrace.realtime.hold;

import com.google.common.collect.Lists;
import io.millrace.catalog.OpenSegment;
import io.millrace.catalog.Positions;
import io.millrace.columns.Interval;
import io.millrace.druid.view.LiveRows;
import io.millrace.druid.view.RowStore;
import io.millrace.druid.view.RowsSnapshot;
import io.millrace.fleet.protocol.BlockContext;
import io.millrace.fleet.protocol.LiveOrigin;
import io.millrace.fleet.protocol.Message;
import io.millrace.realtime.follow.BlockFeed;
import io.millrace.realtime.follow.LiveBlock;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * All that a replica has of one datasource. It keeps a block until the catalog has had no use for
 * it for a while, since queries come that go by an older commit, or by an id that is just gone.
 */
public final class Holding implements BlockFeed.Subscriber, AutoCloseable {
  public static final Duration LINGER = Duration.ofSeconds(15);

  /**
   * Blocks that are kept for a hand-off keep all later ones of their partition, whoever's they are.
   */
  private static final Duration LONGEST_KEPT = Duration.ofMinutes(30);

  private final String datasource;
  private final RowStore store;
  private final Clock clock;
  private final Runnable changed;
  private final Map<Key, HeldWindow> windows = new LinkedHashMap<>();
  private final Map<OpenSegment.Key, Instant> publishedAt = new HashMap<>();

  /** The latest, and those before it that were in force within the last while. */
  private final List<Seen> views = new ArrayList<>();

  private State state = State.CATCHING_UP;
  private @Nullable Throwable failure;

  private enum State {
    CATCHING_UP,
    COMPLETE,
    CLOSED
  }

  private record Seen(CatalogView view, Instant at) {}

  /** An open segment, or else a context and an interval. */
  private record Key(
      Optional<OpenSegment.Key> segment, @Nullable BlockContext context, Interval interval) {
    static Key of(OpenSegment.Key segment) {
      return new Key(Optional.of(segment), null, segment.interval());
    }

    static Key of(Message.Run run) {
      return run.flow()
          .openSegment(run.interval())
          .map(Key::of)
          .orElseGet(() -> new Key(Optional.empty(), run.flow(), run.interval()));
    }
  }

  /**
   * How much is held.
   *
   * @param unpublishedEvents by the latest commit
   * @param awaitingHandOff how long ago the oldest segment that Druid has yet to load was published
   * @param keepFrom what a successor would need, by partition of the rolled-up topic
   */
  public record Summary(
      long rows,
      int openSegments,
      long unpublishedEvents,
      Duration awaitingHandOff,
      Map<Integer, Long> keepFrom) {}

  /** It runs {@code changed} when it has caught up, or has failed. */
  public Holding(
      String datasource, CatalogView view, RowStore store, Clock clock, Runnable changed) {
    this.datasource = datasource;
    this.store = store;
    this.clock = clock;
    this.changed = changed;
    views.add(new Seen(view, clock.instant()));
  }

  @Override
  public String datasource() {
    return datasource;
  }

  @Override
  public synchronized void take(LiveBlock block) {
    Key key = Key.of(block.run());
    try {
      if (state != State.CLOSED && !isHistory(block.origin(), key)) {
        window(key).add(block);
      }
    } catch (RuntimeException e) {
      fail(e);
    }
  }

  @Override
  public synchronized void caughtUp() {
    if (state == State.CATCHING_UP) {
      state = State.COMPLETE;
      changed.run();
    }
  }

  @Override
  public synchronized void fail(Throwable cause) {
    if (state != State.CLOSED) {
      failure = cause;
      state = State.CLOSED;
      changed.run();
    }
  }

  /** Whether it has every row, and so may answer. */
  public synchronized boolean isComplete() {
    return state == State.COMPLETE;
  }

  public synchronized Optional<Throwable> failure() {
    return Optional.ofNullable(failure);
  }

  /**
   * Takes in the latest view, which may be the one that it has, and lets go of what is history. It
   * must have been given the blocks that the view has published.
   */
  public synchronized void see(CatalogView view) {
    Instant now = clock.instant();
    if (!view.equals(latest())) {
      views.add(new Seen(view, now));
    }
    Set<OpenSegment.Key> published =
        view.open().all().stream()
            .filter(OpenSegment::isPublished)
            .map(OpenSegment::key)
            .collect(Collectors.toSet());
    publishedAt.keySet().retainAll(published);
    published.forEach(key -> publishedAt.putIfAbsent(key, now));
    int before = views.size();
    while (views.size() > 1
        && Duration.between(views.get(1).at, now).abs().compareTo(LINGER) >= 0) {
      views.remove(0);
    }
    if (views.size() < before) {
      dropHistory();
    }
  }

  /** The ids that Druid should know of by the latest view, with their rows. */
  public synchronized Map<OpenSegment.Id, LiveRows<?>> ids() {
    Map<OpenSegment.Id, LiveRows<?>> ids = new LinkedHashMap<>();
    for (OpenSegment segment : latest().open().all()) {
      if (canAnswer(segment, latest())) {
        segment.ids().forEach(id -> ids.put(id, window(Key.of(segment.key())).rows()));
      }
    }
    return ids;
  }

  /** The rows of those of the ids that it can answer for, announced or just withdrawn. */
  public synchronized Map<OpenSegment.Id, RowsSnapshot> snapshots(Predicate<OpenSegment.Id> asked) {
    Map<OpenSegment.Id, RowsSnapshot> found = new LinkedHashMap<>();
    Set<OpenSegment.Key> decided = new HashSet<>();
    for (Seen seen : Lists.reverse(views)) {
      for (OpenSegment segment : seen.view.open().all()) {
        List<OpenSegment.Id> ids = segment.ids().stream().filter(asked).toList();
        if (!ids.isEmpty() && decided.add(segment.key()) && canAnswer(segment, seen.view)) {
          HeldWindow window = window(Key.of(segment.key()));
          ids.forEach(
              id -> found.put(id, window.snapshot(block -> isIn(segment, seen.view, block))));
        }
      }
    }
    return found;
  }

  /** See {@link UnpublishedRows#after}. */
  public synchronized Optional<List<RowsSnapshot>> after(long commit, List<Positions> positions) {
    if (!isComplete() || commit < oldest().commit()) {
      return Optional.empty();
    }
    Predicate<LiveOrigin> lacking = block -> !block.isPublished(positions);
    return Optional.of(
        windows.values().stream()
            .filter(window -> window.events(lacking) > 0)
            .map(window -> window.snapshot(lacking))
            .toList());
  }

  /** Whether it has blocks that are in no open segment, of whose commit no one may tell it. */
  public synchronized boolean hasLooseBlocks() {
    return windows.keySet().stream()
        .anyMatch(key -> key.segment.flatMap(latest().open()::get).isEmpty());
  }

  public synchronized Summary summary() {
    long rows = 0;
    long events = 0;
    Map<Integer, Long> keepFrom = new HashMap<>();
    for (Map.Entry<Key, HeldWindow> each : windows.entrySet()) {
      HeldWindow window = each.getValue();
      rows += window.totals().rows();
      Optional<OpenSegment> segment = each.getKey().segment.flatMap(latest().open()::get);
      long unpublished =
          segment.isPresent() && !segment.get().isPublished()
              ? window.totals().events()
              : window.events(block -> !block.isPublished(latest().positions()));
      events += unpublished;
      if (segment.filter(this::isKept).isPresent() || unpublished > 0) {
        window
            .oldestOffsets()
            .forEach((partition, offset) -> keepFrom.merge(partition, offset, Math::min));
      }
    }
    Instant now = clock.instant();
    Instant first = publishedAt.values().stream().min(Comparator.naturalOrder()).orElse(now);
    return new Summary(
        rows, latest().open().all().size(), events, Duration.between(first, now), keepFrom);
  }

  @Override
  public synchronized void close() {
    state = State.CLOSED;
    windows.values().forEach(HeldWindow::close);
    windows.clear();
  }

  private boolean isKept(OpenSegment segment) {
    Instant published = publishedAt.get(segment.key());
    return published == null || published.plus(LONGEST_KEPT).isAfter(clock.instant());
  }

  /** After a restart, some blocks of a published segment may have been trimmed. */
  private boolean canAnswer(OpenSegment segment, CatalogView view) {
    OpenSegment.Published published = segment.published();
    HeldWindow window = windows.get(Key.of(segment.key()));
    return isComplete()
        && (published == null
            || (window != null
                && window.events(block -> isIn(segment, view, block)) >= published.events()));
  }

  /** A block that comes after its segment's commit is published with a later one. */
  private static boolean isIn(OpenSegment segment, CatalogView view, LiveOrigin block) {
    return !segment.isPublished() || block.isPublished(view.positions());
  }

  private void dropHistory() {
    for (Key key : List.copyOf(windows.keySet())) {
      if (key.segment.flatMap(oldest().open()::get).isEmpty()
          && key.segment.flatMap(latest().open()::get).isEmpty()) {
        HeldWindow window = window(key);
        window.remove(block -> isHistory(block, key));
        if (window.isEmpty()) {
          windows.remove(key);
          window.close();
        }
      }
    }
  }

  /** A rewind makes the later commit lack offsets that the earlier one had. */
  private boolean isHistory(LiveOrigin block, Key key) {
    return oldest().isHistory(block, key.segment) && latest().isHistory(block, key.segment);
  }

  private HeldWindow window(Key key) {
    return windows.computeIfAbsent(key, same -> new HeldWindow(store.open(key.interval)));
  }

  private CatalogView oldest() {
    return views.get(0).view;
  }

  private CatalogView latest() {
    return views.get(views.size() - 1).view;
  }
}
