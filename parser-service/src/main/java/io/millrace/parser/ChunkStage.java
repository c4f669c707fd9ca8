package io.millrace.parser;

import static java.util.Objects.requireNonNull;

import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import io.millrace.fleet.Fleet;
import io.millrace.fleet.streams.Stage;
import io.millrace.fleet.streams.Task;
import io.millrace.fleet.wire.Frame;
import io.millrace.fleet.wire.Hop;
import io.millrace.fleet.wire.Message;
import io.millrace.fleet.wire.PipelineId;
import io.millrace.format.Records;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** Parses the chunks of files that the connector cut. */
final class ChunkStage implements Stage {
  private static final int JOBS_AT_ONCE = 8;

  private final Task task;
  private final LoadingCache<PipelineId, Parser> parsers;

  ChunkStage(Fleet fleet, Task task) {
    this.task = task;

    parsers =
        CacheBuilder.newBuilder()
            .concurrencyLevel(1)
            .maximumSize(JOBS_AT_ONCE)
            .<PipelineId, Parser>removalListener(done -> requireNonNull(done.getValue()).close())
            .build(CacheLoader.from(id -> new Parser(fleet, task, id, fleet.specs().pipeline(id))));
  }

  @Override
  public void handle(Frame frame, long offset) {
    if (frame.message() instanceof Message.RawChunk chunk) {
      parse(List.of(new Parser.Part(chunk, frame.payloadBytes())));
    } else if (frame.message() instanceof Message.Bundle) {
      parse(unbundle(frame.payloadBytes()));
    } else if (frame.message() instanceof Message.Audit audit) {
      task.report(new Message.Audited(audit.audit(), Hop.RAW, task.partition(), Map.of()));
    }
  }

  @Override
  public void close() {
    parsers.invalidateAll();
  }

  private void parse(List<Parser.Part> parts) {
    parsers.getUnchecked(parts.get(0).raw().id()).parse(parts);
  }

  private static List<Parser.Part> unbundle(byte[] bundle) {
    List<Parser.Part> parts = new ArrayList<>();
    Records.forEach(
        bundle,
        (from, to) -> {
          Frame frame = Frame.decode(Arrays.copyOfRange(bundle, from, to));
          parts.add(new Parser.Part((Message.RawChunk) frame.message(), frame.payloadBytes()));
        });
    return parts;
  }
}
