package io.millrace.rollup;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import io.millrace.fleet.protocol.Counts;
import io.millrace.fleet.protocol.Deadline;
import io.millrace.fleet.protocol.Frame;
import io.millrace.fleet.protocol.Hop;
import io.millrace.fleet.protocol.Message;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.protocol.Topic;
import io.millrace.fleet.stage.PrefixedStore;
import io.millrace.fleet.stage.Problems;
import io.millrace.fleet.stage.Stage;
import io.millrace.fleet.stage.StageContext;
import io.millrace.fleet.window.LagWatch;
import io.millrace.fleet.window.Staged;
import io.millrace.fleet.window.Window;
import io.millrace.fleet.window.Windows;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Queue;
import java.util.Set;

/**
 * Keeps blocks in RocksDB, by pipeline and interval, and merges each window when it is full or due.
 *
 * <p>A late event just opens its window again. The writer merges once more, so nothing here decides
 * what is stored, only how much has to travel.
 */
final class RollupStage implements Stage {

  private static final long MAX_WINDOW_BYTES = 16 << 20;

  /** Decoded, a cell takes up to eight bytes, however few it took on the wire. */
  private static final long MAX_WINDOW_CELLS = 4_000_000;

  /** One transaction merges for about this long, to stay far from its time-out. */
  private static final long MAX_MILLIS_PER_TICK = 500;

  /** Other tasks share the thread, so a pipeline with countless small windows takes many ticks. */
  private static final int MAX_WINDOWS_PER_TICK = 200;

  private final StageContext context;
  private final Merger merger;
  private final Windows windows;
  private final LagWatch lagWatch;
  private final PrefixedStore<byte[]> blocks;

  RollupStage(StageContext context, Duration commitInterval, Problems problems) {
    this.context = context;
    merger = new Merger(context);
    windows = new Windows(context, Hop.PARSED, commitInterval, window -> false);
    lagWatch = new LagWatch("roll-up", windows, problems, context.clock());
    blocks = context.binaryStore("block");
    context.tickWhen(Topic.PARSED, () -> !windows.waiting().isEmpty());
  }

  @Override
  public void handle(Frame frame, long offset) {
    if (frame.message() instanceof Message.Run run) {
      stage(run, frame.payloadBytes(), offset);
    } else if (frame.message() instanceof Message.Flush flush) {
      windows.flush(flush);
      emitDue();
    } else if (frame.message() instanceof Message.Tick) {
      emitDue();
    } else if (frame.message() instanceof Message.Audit audit) {
      windows.answer(audit);
    }
  }

  /** A realtime server that starts reads these blocks from the topic. */
  @Override
  public long oldestNeeded() {
    return windows.oldestLiveOffset();
  }

  @Override
  public void close() {
    lagWatch.clear();
  }

  private void stage(Message.Run run, byte[] block, long offset) {
    Window window = windows.get(new Window.Key(run.flow(), run.interval()));
    if (window != null
        && (window.bytes() + block.length > MAX_WINDOW_BYTES
            || (window.rows() + run.rows()) * run.columns() > MAX_WINDOW_CELLS)) {
      // The new block stays behind, so the writer can be told to wait for more of a backlog.
      emit(window, run.deadline().firm() ? deadlineOf(window) : Deadline.NONE);
    } else if (run.deadline().firm()) {
      context.commitLater();
    }
    blocks.put(offset, block);
    windows.add(run, offset, block.length);
  }

  /** Pipelines take turns, a window at a time. */
  private void emitDue() {
    long stop = context.clock().millis() + MAX_MILLIS_PER_TICK;
    Queue<PipelineId> turns = new ArrayDeque<>(windows.waiting());
    int left = MAX_WINDOWS_PER_TICK * turns.size();
    while (left-- > 0 && !turns.isEmpty() && context.clock().millis() <= stop) {
      PipelineId id = turns.remove();
      for (Window window : windows.ready(id, 1)) {
        emit(window, deadlineOf(window));
        turns.add(id);
      }
    }
    lagWatch.check(Set.of());
    context.commitSoon();
  }

  /** Rows of a backlog go where its earlier rows went, and tell that writer to stop waiting. */
  private Deadline deadlineOf(Window window) {
    List<Deadline> deadlines =
        window.blocks().stream().map(block -> block.run().deadline()).toList();
    if (!window.isFlushed() && deadlines.stream().allMatch(Deadline::firm)) {
      return Collections.min(deadlines, Comparator.comparingLong(Deadline::at));
    }
    return new Deadline(context.clock().millis(), false);
  }

  private void emit(Window window, Deadline deadline) {
    List<Staged> staged = List.copyOf(window.blocks());
    if (!windows.discardIfFailed(window)) {
      List<byte[]> encoded =
          staged.stream().map(block -> requireNonNull(blocks.get(block.offset()))).toList();
      Counts outcome = merger.passOn(staged, encoded, deadline);
      windows.release(Lists.transform(staged, Staged::whole), outcome, List.of());
    }
    staged.forEach(block -> blocks.delete(block.offset()));
  }
}
