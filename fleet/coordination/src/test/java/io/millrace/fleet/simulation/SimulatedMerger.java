package io.millrace.fleet.simulation;

import com.google.common.collect.Lists;
import io.millrace.catalog.RejectFile;
import io.millrace.columns.Json;
import io.millrace.fleet.protocol.BlockContext;
import io.millrace.fleet.protocol.Counter;
import io.millrace.fleet.protocol.Counts;
import io.millrace.fleet.protocol.Deadline;
import io.millrace.fleet.protocol.Frame;
import io.millrace.fleet.protocol.Hop;
import io.millrace.fleet.protocol.Message;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.stage.PrefixedStore;
import io.millrace.fleet.stage.Stage;
import io.millrace.fleet.stage.StageContext;
import io.millrace.fleet.window.Staged;
import io.millrace.fleet.window.Window;
import io.millrace.fleet.window.Windows;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;

/**
 * Stands for the roll-up or a writer. It stages blocks in the real {@link Windows}, but a block
 * holds only the numbers of its events.
 */
final class SimulatedMerger implements Stage {
  private final StageContext context;
  private final Hop hop;
  private final SimulatedStorage storage;
  private final List<Event> events;
  private final Predicate<String> failsToUpload;
  private final Windows windows;
  private final PrefixedStore<byte[]> blocks;

  SimulatedMerger(
      StageContext context,
      Hop hop,
      SimulatedStorage storage,
      List<Event> events,
      Predicate<String> failsToUpload) {
    this.context = context;
    this.hop = hop;
    this.storage = storage;
    this.events = events;
    this.failsToUpload = failsToUpload;
    windows =
        new Windows(
            context,
            hop,
            Duration.ofSeconds(1),
            window ->
                window.rows() > 4 && !(hop == Hop.ROLLED_UP && window.key().context().open()));
    blocks = context.binaryStore("block");
    context.tickWhen(hop.topic, () -> !windows.waiting().isEmpty());
  }

  /** Sends events of one hour as a block, and returns what to count. */
  static Counts send(
      StageContext context, Hop hop, BlockContext of, Deadline deadline, List<Event> block) {
    Message.Run run =
        new Message.Run(of, block.get(0).hour(), block.size(), 1, block.size(), deadline);
    // Now and then an open segment is divided between two writers, as when partitions are added.
    long slot = of.open() && block.get(0).number() % 7 > 0 ? of.epoch() : block.get(0).number();
    context.send(hop.topic, slot, run, Json.write(Lists.transform(block, Event::number)));
    return Counts.of(hop.sent, block.size());
  }

  @Override
  public void handle(Frame frame, long offset) {
    if (frame.message() instanceof Message.Run run) {
      blocks.put(offset, frame.payloadBytes());
      windows.add(run, offset, 1);
    } else if (frame.message() instanceof Message.Flush flush) {
      windows.flush(flush);
    } else if (frame.message() instanceof Message.Audit audit) {
      windows.answer(audit);
    } else {
      windows.waiting().forEach(id -> windows.ready(id, 2).forEach(window -> passOn(id, window)));
    }
  }

  private void passOn(PipelineId id, Window window) {
    if (windows.discardIfFailed(window)
        || (hop == Hop.ROLLED_UP && failsToUpload.test(id.datasource()))) {
      return;
    }
    List<Event> merged = new ArrayList<>();
    for (Staged block : window.blocks()) {
      Arrays.stream(Json.read(blocks.get(block.offset()), int[].class))
          .mapToObj(events::get)
          .forEach(merged::add);
    }
    List<Staged.Portion> all = window.blocks().stream().map(Staged::whole).toList();
    Message.Run run = window.newest().run();
    if (hop == Hop.PARSED) {
      windows.release(
          all, send(context, Hop.ROLLED_UP, run.flow(), run.deadline(), merged), List.of());
    } else if (run.flow().rejects() != null) {
      RejectFile file =
          storage.upload(id.datasource(), merged, run.flow().rejects(), context.clock().millis());
      windows.release(all, Counts.of(Counter.UPLOADED, merged.size()), List.of(), List.of(file));
    } else {
      windows.release(
          all,
          Counts.of(Counter.UPLOADED, merged.size()),
          List.of(storage.upload(id.datasource(), merged, id.job())));
    }
  }
}
