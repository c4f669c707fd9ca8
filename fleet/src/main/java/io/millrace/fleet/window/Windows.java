package io.millrace.fleet.window;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import io.millrace.catalog.SegmentFile;
import io.millrace.fleet.protocol.BlockContext;
import io.millrace.fleet.protocol.Counter;
import io.millrace.fleet.protocol.Counts;
import io.millrace.fleet.protocol.EpochId;
import io.millrace.fleet.protocol.Hop;
import io.millrace.fleet.protocol.Message;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.protocol.Report;
import io.millrace.fleet.stage.PrefixedStore;
import io.millrace.fleet.stage.StageContext;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The blocks that a task has staged: listed in its store, and indexed in memory. */
public final class Windows {
  private final StageContext context;
  private final Hop hop;
  private final PrefixedStore<Staged> shelf;
  private final long grace;
  private final Map<Window.Key, Window> windows = new LinkedHashMap<>();
  private final NavigableMap<Long, Staged> byOffset = new TreeMap<>();
  private final Map<String, Long> eventsByPipeline = new HashMap<>();

  /** The windows of the task that reads a hop, as its store has them. */
  public Windows(StageContext context, Hop hop, Duration commitInterval) {
    this.context = context;
    this.hop = hop;
    // A block is seen only when its sender commits.
    grace = commitInterval.toMillis() * 3 / 2;
    shelf = context.store("staged", Staged.class);
    shelf.forEach("", this::index);
  }

  public @Nullable Window get(Window.Key key) {
    return windows.get(key);
  }

  public Staged block(long offset) {
    return requireNonNull(byOffset.get(offset));
  }

  /** Stages a block, and counts it as received. */
  public void add(Message.Run run, long offset, int bytes) {
    put(new Staged(offset, run, bytes, System.currentTimeMillis(), 0, run.events(), null));
    report(run.flow(), Counts.of(hop.received, run.events()), List.of());
  }

  /** Lets go of rows of one window, and reports what became of them. */
  public void release(List<Staged.Portion> portions, Counts outcome, List<SegmentFile> files) {
    BlockContext flow = block(portions.get(0).offset()).run().flow();
    for (Staged.Portion portion : portions) {
      Staged block = block(portion.offset());
      unindex(block);
      if (portion.rows() < block.rows()) {
        put(block.without(portion));
      } else {
        shelf.delete(block.offset());
      }
    }
    report(flow, outcome, files);
  }

  /** Makes a pipeline's windows due. */
  public void flush(Message.Flush flush) {
    for (Staged block : List.copyOf(byOffset.values())) {
      if (block.run().flow().id().equals(flush.id())) {
        unindex(block);
        put(block.flushed(flush));
      }
    }
  }

  /** Throws away the windows of failed jobs, and returns their blocks. */
  public List<Staged> discardFailed() {
    List<Staged> discarded = new ArrayList<>();
    for (Window window : matching(Window::isDiscarded)) {
      List<Staged> blocks = List.copyOf(window.blocks());
      long events = blocks.stream().mapToLong(Staged::events).sum();
      release(
          Lists.transform(blocks, Staged::whole), Counts.of(Counter.DISCARDED, events), List.of());
      discarded.addAll(blocks);
    }
    return discarded;
  }

  public void answer(Message.Audit audit) {
    Set<EpochId> epochs =
        windows.keySet().stream()
            .map(Window.Key::flow)
            .filter(flow -> !flow.id().isJob())
            .map(flow -> new EpochId(flow.id(), flow.epoch()))
            .collect(Collectors.toSet());
    context.answer(audit, hop, eventsByPipeline, epochs);
  }

  public boolean isDue(Window window) {
    return window.isDue(System.currentTimeMillis(), grace);
  }

  public boolean any(Predicate<Window> test) {
    return windows.values().stream().anyMatch(test);
  }

  /** Oldest first. */
  public List<Window> matching(Predicate<Window> test) {
    return windows.values().stream().filter(test).toList();
  }

  public long oldestOffset() {
    return byOffset.isEmpty() ? Long.MAX_VALUE : byOffset.firstKey();
  }

  private void report(BlockContext flow, Counts counts, List<SegmentFile> files) {
    PipelineId id = flow.id();
    long held = eventsByPipeline.getOrDefault(id.key(), 0L);
    context.report(
        new Report.Held(id, counts, hop, context.partition(), held, files, flow.epoch()));
  }

  private void put(Staged block) {
    shelf.put(block.offset(), block);
    index(block);
  }

  private void index(Staged block) {
    byOffset.put(block.offset(), block);
    windows.computeIfAbsent(block.key(), Window::new).add(block);
    hold(block, block.events());
  }

  private void unindex(Staged block) {
    byOffset.remove(block.offset());
    Window window = requireNonNull(windows.get(block.key()));
    window.remove(block);
    if (window.blocks().isEmpty()) {
      windows.remove(block.key());
    }
    hold(block, -block.events());
  }

  private void hold(Staged block, long events) {
    eventsByPipeline.merge(
        block.run().flow().id().key(), events, (a, b) -> a + b == 0 ? null : a + b);
  }
}
