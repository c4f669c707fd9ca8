package io.millrace.fleet.window;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import io.millrace.fleet.protocol.Hop;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One pipeline's windows, in the order in which they will be ready to be passed on. */
final class PipelineWindows {
  private final Map<Window.Key, Window> byKey = new HashMap<>();
  private final NavigableSet<Window> byReadiness =
      new TreeSet<>(
          Comparator.comparingLong(Window::readyAt).thenComparingLong(Window::oldestOffset));
  private final Multiset<Long> epochs = HashMultiset.create();
  private final Hop hop;
  private final long graceMillis;
  private final Predicate<Window> isFull;
  private long events;

  PipelineWindows(Hop hop, long graceMillis, Predicate<Window> isFull) {
    this.hop = hop;
    this.graceMillis = graceMillis;
    this.isFull = isFull;
  }

  @Nullable Window get(Window.Key key) {
    return byKey.get(key);
  }

  Stream<Window> all() {
    return byReadiness.stream();
  }

  /** Those that are due or full. */
  Stream<Window> ready(long now) {
    return all().takeWhile(window -> window.readyAt() <= now);
  }

  Set<Long> epochs() {
    return epochs.elementSet();
  }

  long events() {
    return events;
  }

  boolean isEmpty() {
    return byKey.isEmpty();
  }

  void add(Staged block) {
    change(block.key(), window -> window.add(block));
    epochs.add(block.run().flow().epoch());
    events += block.events();
  }

  void remove(Staged block) {
    change(block.key(), window -> window.remove(block));
    epochs.remove(block.run().flow().epoch());
    events -= block.events();
  }

  /** A window's place in the order follows from its blocks, so it leaves while they change. */
  private void change(Window.Key key, Consumer<Window> change) {
    Window window = byKey.remove(key);
    if (window == null) {
      window = new Window(key, hop, graceMillis);
    } else {
      byReadiness.remove(window);
    }
    change.accept(window);
    if (!window.blocks().isEmpty()) {
      byKey.put(key, window);
      window.settle(isFull.test(window));
      byReadiness.add(window);
    }
  }
}
