package io.millrace.rollup;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import io.millrace.fleet.protocol.Counts;
import io.millrace.fleet.protocol.Deadline;
import io.millrace.fleet.protocol.Frame;
import io.millrace.fleet.protocol.Hop;
import io.millrace.fleet.protocol.Message;
import io.millrace.fleet.protocol.Topic;
import io.millrace.fleet.stage.PrefixedStore;
import io.millrace.fleet.stage.Stage;
import io.millrace.fleet.stage.StageContext;
import io.millrace.fleet.window.Staged;
import io.millrace.fleet.window.Window;
import io.millrace.fleet.window.Windows;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;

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
  private static final long MAX_MILLIS_PER_TICK = 1_000;

  private final StageContext context;
  private final Merger merger;
  private final Windows windows;
  private final PrefixedStore<byte[]> blocks;

  RollupStage(StageContext context, Duration commitInterval) {
    this.context = context;
    merger = new Merger(context);
    windows = new Windows(context, Hop.PARSED, commitInterval);
    blocks = context.binaryStore("block");
    context.tickWhen(Topic.PARSED, () -> windows.any(windows::isDue));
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

  private void stage(Message.Run run, byte[] block, long offset) {
    Window window = windows.get(new Window.Key(run.flow(), run.interval()));
    if (window != null
        && (window.bytes() + block.length > MAX_WINDOW_BYTES
            || (window.rows() + run.rows()) * run.columns() > MAX_WINDOW_CELLS)) {
      // The new block stays behind, so the writer can be told to wait for more of a backlog.
      emit(window, run.deadline().firm() ? deadlineOf(window) : Deadline.NONE);
    }
    blocks.put(offset, block);
    windows.add(run, offset, block.length);
  }

  private void emitDue() {
    windows.discardFailed().forEach(block -> blocks.delete(block.offset()));
    long stop = System.currentTimeMillis() + MAX_MILLIS_PER_TICK;
    for (Window window : windows.matching(windows::isDue)) {

      emit(window, deadlineOf(window));
      if (System.currentTimeMillis() > stop) {
        break;
      }
    }
    context.commitSoon();
  }

  /** Rows of a backlog go where its earlier rows went, and tell that writer to stop waiting. */
  private static Deadline deadlineOf(Window window) {
    List<Deadline> deadlines =
        window.blocks().stream().map(block -> block.run().deadline()).toList();
    if (!window.isFlushed() && deadlines.stream().allMatch(Deadline::firm)) {
      return Collections.min(deadlines, Comparator.comparingLong(Deadline::at));
    }
    return new Deadline(System.currentTimeMillis(), false);
  }

  private void emit(Window window, Deadline deadline) {
    List<Staged> staged = List.copyOf(window.blocks());
    List<byte[]> encoded =
        staged.stream().map(block -> requireNonNull(blocks.get(block.offset()))).toList();
    Counts outcome = merger.passOn(staged, encoded, deadline);
    staged.forEach(block -> blocks.delete(block.offset()));
    windows.release(Lists.transform(staged, Staged::whole), outcome, List.of());
  }
}
