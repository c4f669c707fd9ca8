package io.millrace.parser;

import io.millrace.fleet.Fleet;
import io.millrace.fleet.streams.Shelf;
import io.millrace.fleet.streams.Task;
import io.millrace.fleet.wire.Checkpoint;
import io.millrace.fleet.wire.Message;
import io.millrace.fleet.wire.Pack;
import io.millrace.fleet.wire.PipelineId;
import io.millrace.fleet.wire.Topic;
import io.millrace.ingest.Polled;
import io.millrace.pipeline.Pipeline;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Admits each record of another cluster once, however often it is relayed: only what goes on from
 * where its partition has got to. A relay starts from there, so it makes up for whatever is left
 * out.
 */
final class RelayAdmission implements Admission {
  private final Fleet fleet;
  private final Task task;
  private final String datasource;
  private final Shelf<Checkpoint> shelf;
  private final Map<String, Checkpoint> positions = new HashMap<>();

  RelayAdmission(Fleet fleet, Task task, PipelineId id) {
    this.fleet = fleet;
    this.task = task;
    datasource = id.datasource();
    shelf = task.shelf("position", Checkpoint.class);
  }

  @Override
  public Polled admit(Pipeline spec, Message.Packed.Origin origin, Pack pack) {
    String key = Checkpoint.key(Checkpoint.scope(datasource, origin.topicId()), origin.source());
    Checkpoint at = positions.computeIfAbsent(key, this::restore);
    long next = at == null ? origin.from() : at.next();
    boolean goesOn = origin.from() <= next && suits(spec, pack);
    Pack fresh = pack.keeping(record -> goesOn && pack.offset(record) >= next);
    if (fresh.count() > 0) {
      long end = fresh.offset(fresh.count() - 1) + 1;
      Checkpoint moved =
          new Checkpoint(
              origin.topic(), origin.partition(), end, end, at == null ? 0 : at.series());
      positions.put(key, moved);
      shelf.put(key, moved);
      task.put(Topic.CHECKPOINTS, key, moved);
    }
    return fresh;
  }

  /**
   * The shared checkpoint may lag behind the task's own, and counts only if the stream was moved by
   * hand.
   */
  private @Nullable Checkpoint restore(String key) {
    Checkpoint own = shelf.get(key);
    Checkpoint shared = fleet.checkpoints().refresh().get(key);
    return own != null && (shared == null || shared.series() == own.series()) ? own : shared;
  }
}
