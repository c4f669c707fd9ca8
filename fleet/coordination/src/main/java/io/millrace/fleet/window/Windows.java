package io.millrace.fleet.window;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import io.millrace.catalog.RejectFile;
import io.millrace.catalog.SegmentFile;
import io.millrace.columns.Json;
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
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The blocks that a task has staged: listed in its store, and indexed in memory by pipeline. Asking
 * what is ready costs the same however many windows a pipeline has.
 */
public final class Windows {
  private static final int REPORT_BYTES = 512 << 10;

  private final StageContext context;
  private final Hop hop;
  private final PrefixedStore<Staged> store;
  private final long graceMillis;
  private final Predicate<Window> isFull;
  private final NavigableMap<Long, Staged> byOffset = new TreeMap<>();
  private final NavigableSet<Long> liveOffsets = new TreeSet<>();

  /** The pipeline whose rows were passed on last comes last. */
  private final Map<PipelineId, PipelineWindows> pipelines = new LinkedHashMap<>();

  /**
   * The windows of the task that reads a hop, as its store has them.
   *
   * @param isFull whether a window is ready before it is due
   */
  public Windows(StageContext context, Hop hop, Duration commitInterval, Predicate<Window> isFull) {
    this.context = context;
    this.hop = hop;
    this.isFull = isFull;
    // A block is seen only when its sender commits.
    graceMillis = commitInterval.toMillis() * 3 / 2;
    store = context.store("staged", Staged.class);
    store.forEach("", block -> index(pipelineOf(block), block));
  }

  public @Nullable Window get(Window.Key key) {
    PipelineWindows pipeline = pipelines.get(key.context().id());
    return pipeline == null ? null : pipeline.get(key);
  }

  public Staged block(long offset) {
    return requireNonNull(byOffset.get(offset));
  }

  /** Stages a block, and counts it as received. */
  public void add(Message.Run run, long offset, int bytes) {
    Staged block = new Staged(offset, run, bytes, now(), 0, run.events(), null);
    put(pipelineOf(block), block);
    report(block.key(), Counts.of(hop.received, run.events()), List.of(), List.of());
  }

  /** Lets go of rows of one window, and reports what became of them. */
  public void release(List<Staged.Portion> portions, Counts outcome, List<SegmentFile> files) {
    release(portions, outcome, files, List.of());
  }

  /** The same, where some of them went into files of rejects. */
  public void release(
      List<Staged.Portion> portions,
      Counts outcome,
      List<SegmentFile> files,
      List<RejectFile> rejects) {
    Window.Key of = block(portions.get(0).offset()).key();
    PipelineId id = of.context().id();
    List<List<SegmentFile>> parts = inReports(files);
    // The files go ahead of their count, which lets the coordinator commit them.
    parts.subList(1, parts.size()).forEach(ahead -> report(of, Counts.NONE, ahead, List.of()));
    PipelineWindows pipeline = requireNonNull(pipelines.remove(id));
    for (Staged.Portion portion : portions) {
      Staged block = requireNonNull(byOffset.remove(portion.offset()));
      liveOffsets.remove(block.offset());
      pipeline.remove(block);
      if (portion.rows() < block.rows()) {
        put(pipeline, block.without(portion));
      } else {
        store.delete(block.offset());
      }
    }
    if (!pipeline.isEmpty()) {
      pipelines.put(id, pipeline);
    }
    report(of, outcome, parts.get(0), rejects);
  }

  /** Makes a pipeline's windows due. */
  public void flush(Message.Flush flush) {
    PipelineWindows pipeline = pipelines.get(flush.id());
    if (pipeline == null) {
      return;
    }
    for (Staged block : pipeline.all().flatMap(window -> window.blocks().stream()).toList()) {
      if (flush.covers(block.run().flow()) && !flush.equals(block.flush())) {
        pipeline.remove(block);
        put(pipeline, block.flushed(flush));
      }
    }
  }

  /** Throws a window away if its job has failed, and tells whether it did. */
  public boolean discardIfFailed(Window window) {
    if (!window.isDiscarded()) {
      return false;
    }
    List<Staged.Portion> all = window.blocks().stream().map(Staged::whole).toList();
    long events = all.stream().mapToLong(Staged.Portion::events).sum();
    release(all, Counts.of(Counter.DISCARDED, events), List.of());
    return true;
  }

  public void answer(Message.Audit audit) {
    Map<String, Long> held = new HashMap<>();
    Set<EpochId> epochs = new HashSet<>();
    pipelines.forEach(
        (id, pipeline) -> {
          held.put(id.key(), pipeline.events());
          if (!id.isJob()) {
            pipeline.epochs().forEach(epoch -> epochs.add(new EpochId(id, epoch)));
          }
        });
    context.answer(audit, hop, held, epochs);
  }

  public boolean isDue(Window window) {
    return window.dueAt() <= now();
  }

  /** The pipelines with a window that is due or full. The one that was served last comes last. */
  public List<PipelineId> waiting() {
    return pipelines.keySet().stream().filter(id -> !ready(id, 1).isEmpty()).toList();
  }

  /** The first of a pipeline's windows that are due or full. */
  public List<Window> ready(PipelineId id, int limit) {
    PipelineWindows pipeline = pipelines.get(id);
    return pipeline == null ? List.of() : pipeline.ready(now()).limit(limit).toList();
  }

  public long oldestOffset() {
    return byOffset.isEmpty() ? Long.MAX_VALUE : byOffset.firstKey();
  }

  /** The same among the blocks that a realtime server holds too. */
  public long oldestLiveOffset() {
    return liveOffsets.isEmpty() ? Long.MAX_VALUE : liveOffsets.first();
  }

  private long now() {
    return context.clock().millis();
  }

  /** Each file names all its columns, so thousands of them would not fit one record. */
  private static List<List<SegmentFile>> inReports(List<SegmentFile> files) {
    return files.size() < 2
        ? List.of(files)
        : Lists.partition(files, Math.max(1, REPORT_BYTES / Json.write(files.get(0)).length));
  }

  private void report(
      Window.Key key, Counts counts, List<SegmentFile> files, List<RejectFile> rejects) {
    BlockContext of = key.context();
    PipelineWindows pipeline = pipelines.get(of.id());
    long held = pipeline == null ? 0 : pipeline.events();
    context.report(
        new Report.Held(
            of.id(),
            counts,
            hop,
            context.partition(),
            held,
            files,
            rejects,
            of.epoch(),
            files.isEmpty() ? null : of.openSegment(key.interval()).orElse(null)));
  }

  private PipelineWindows pipelineOf(Staged block) {
    return pipelines.computeIfAbsent(
        block.run().flow().id(), id -> new PipelineWindows(hop, graceMillis, isFull));
  }

  private void put(PipelineWindows pipeline, Staged block) {
    store.put(block.offset(), block);
    index(pipeline, block);
  }

  private void index(PipelineWindows pipeline, Staged block) {
    byOffset.put(block.offset(), block);
    if (block.run().live() != null) {
      liveOffsets.add(block.offset());
    }
    pipeline.add(block);
  }
}
