package io.millrace.parser;

import io.millrace.fleet.protocol.Checkpoint;
import io.millrace.fleet.protocol.Message;
import io.millrace.fleet.protocol.Pack;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.protocol.Topic;
import io.millrace.fleet.stage.PrefixedStore;
import io.millrace.fleet.stage.StageContext;
import io.millrace.ingest.PolledRecords;
import io.millrace.pipeline.Pipeline;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Admits each record of another cluster once, however often it is relayed: only what goes on from
 * where its partition has got to. A relay starts from there, so it makes up for whatever is left
 * out.
 */
final class RelayDeduplicator implements Deduplicator {
  private final Function<String, @Nullable Checkpoint> sharedCheckpoints;
  private final StageContext context;
  private final String datasource;
  private final PrefixedStore<Checkpoint> stored;
  private final Map<String, Checkpoint> positions = new HashMap<>();

  RelayDeduplicator(
      StageContext context,
      PipelineId id,
      Function<String, @Nullable Checkpoint> sharedCheckpoints) {
    this.sharedCheckpoints = sharedCheckpoints;
    this.context = context;
    datasource = id.datasource();
    stored = context.store("position", Checkpoint.class);
  }

  @Override
  public PolledRecords admit(Pipeline spec, Message.Packed.Origin origin, Pack pack) {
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
      stored.put(key, moved);
      context.put(Topic.CHECKPOINTS, key, moved);
    }
    return fresh;
  }

  /**
   * The shared checkpoint may lag behind the task's own, and counts only if the stream was moved by
   * hand.
   */
  private @Nullable Checkpoint restore(String key) {
    Checkpoint own = stored.get(key);
    Checkpoint shared = sharedCheckpoints.apply(key);
    return own != null && (shared == null || shared.series() == own.series()) ? own : shared;
  }
}
