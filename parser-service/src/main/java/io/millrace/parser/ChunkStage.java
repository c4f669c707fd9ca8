package io.millrace.parser;

import static java.util.Objects.requireNonNull;

import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import com.google.common.collect.Multimaps;
import io.millrace.chunk.Records;
import io.millrace.fleet.protocol.Counter;
import io.millrace.fleet.protocol.Counts;
import io.millrace.fleet.protocol.Frame;
import io.millrace.fleet.protocol.Hop;
import io.millrace.fleet.protocol.Message;
import io.millrace.fleet.protocol.Reading;
import io.millrace.fleet.protocol.Report;
import io.millrace.fleet.stage.Faults;
import io.millrace.fleet.stage.Problems;
import io.millrace.fleet.stage.Stage;
import io.millrace.fleet.stage.StageContext;
import io.millrace.pipeline.Pipeline;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/** Parses the chunks of files that the connector cut. */
final class ChunkStage implements Stage {
  private static final int JOBS_AT_ONCE = 8;

  private final StageContext context;
  private final FailedJobs failed;
  private final Duration longestWait;
  private final LoadingCache<Reading, Parser> open;

  /** One record's chunks may wait for a server for {@code longestWait}. */
  ChunkStage(
      StageContext context,
      Function<Reading, Pipeline> specs,
      Parsers parsers,
      FailedJobs failed,
      Duration longestWait) {
    this.context = context;
    this.failed = failed;
    this.longestWait = longestWait;
    open =
        CacheBuilder.newBuilder()
            .concurrencyLevel(1)
            .maximumSize(JOBS_AT_ONCE)
            .<Reading, Parser>removalListener(done -> requireNonNull(done.getValue()).close())
            .build(
                CacheLoader.from(
                    reading -> parsers.toSegments(context, reading.job(), specs.apply(reading))));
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
    open.invalidateAll();
  }

  private void parse(List<Parser.Part> parts) {
    Multimaps.asMap(Multimaps.index(parts, part -> Reading.of(part.raw().id(), part.raw().place())))
        .forEach(this::parse);
  }

  /** Every job shares this stage, so whatever one's spec or events throw fails that job alone. */
  private void parse(Reading reading, List<Parser.Part> parts) {
    Counts received = Counts.of(Counter.RAW_BYTES_RECEIVED, Parser.Part.bytesOf(parts));
    Report excuse = failed.excuse(reading.job(), received);
    if (excuse != null) {
      open.invalidate(reading);
      context.report(excuse);
      return;
    }
    Parser parser = null;
    try {
      parser = open.getUnchecked(reading);
      parser.parse(parts, longestWait);
    } catch (RuntimeException | Error e) {
      Faults.rethrowUnlessOwn(e);
      String reason = (parser == null ? "its spec cannot be run: " : "") + Problems.describe(e);
      Counts counts = parser == null ? received : received.plus(parser.unreported());
      open.invalidate(reading);
      failed.add(reading.job(), reason);
      context.report(new Report.Failed(reading.job(), counts, reason));
    }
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
