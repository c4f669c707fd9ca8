package io.millrace.parser;

import static java.util.Objects.requireNonNull;

import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import com.google.common.collect.Multimaps;
import com.google.common.util.concurrent.ExecutionError;
import com.google.common.util.concurrent.UncheckedExecutionException;
import io.millrace.chunk.Records;
import io.millrace.fleet.Fleet;
import io.millrace.fleet.process.Problems;
import io.millrace.fleet.protocol.Counter;
import io.millrace.fleet.protocol.Counts;
import io.millrace.fleet.protocol.Frame;
import io.millrace.fleet.protocol.Hop;
import io.millrace.fleet.protocol.Message;
import io.millrace.fleet.protocol.Reading;
import io.millrace.fleet.protocol.Report;
import io.millrace.fleet.stage.Stage;
import io.millrace.fleet.stage.StageContext;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.KafkaException;

/** Parses the chunks of files that the connector cut. */
final class ChunkStage implements Stage {
  private static final int JOBS_AT_ONCE = 8;

  private final StageContext context;
  private final LoadingCache<Reading, Parser> parsers;

  ChunkStage(Fleet fleet, StageContext context) {
    this.context = context;

    parsers =
        CacheBuilder.newBuilder()
            .concurrencyLevel(1)
            .maximumSize(JOBS_AT_ONCE)
            .<Reading, Parser>removalListener(done -> requireNonNull(done.getValue()).close())
            .build(
                CacheLoader.from(
                    reading ->
                        new Parser(
                            fleet,
                            context,
                            reading.job(),
                            reading.pipeline(fleet.specs()::pipeline))));
  }

  @Override
  public void handle(Frame frame, long offset) {
    if (frame.message() instanceof Message.RawChunk chunk) {
      parse(List.of(new Parser.Part(chunk, frame.payloadBytes())));
    } else if (frame.message() instanceof Message.Bundle) {
      parse(unbundle(frame.payloadBytes()));
    } else if (frame.message() instanceof Message.Audit audit) {
      context.answer(audit, Hop.RAW, Map.of(), Set.of());
    }
  }

  @Override
  public void close() {
    parsers.invalidateAll();
  }

  private void parse(List<Parser.Part> parts) {
    Multimaps.asMap(Multimaps.index(parts, part -> Reading.of(part.raw().id(), part.raw().place())))
        .forEach(this::parse);
  }

  /** Every job shares this stage, so one whose spec cannot be put to work fails alone. */
  private void parse(Reading reading, List<Parser.Part> parts) {
    Parser parser;
    try {
      parser = parsers.getUnchecked(reading);
    } catch (UncheckedExecutionException | ExecutionError e) {
      if (e.getCause() instanceof KafkaException || e.getCause() instanceof OutOfMemoryError) {
        throw e;
      }
      long bytes = parts.stream().mapToLong(part -> part.bytes().length).sum();
      context.report(
          new Report.Failed(
              reading.job(),
              Counts.of(Counter.RAW_BYTES_RECEIVED, bytes),
              "its spec cannot be run: " + Problems.describe(e)));
      return;
    }
    parser.parse(parts);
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
