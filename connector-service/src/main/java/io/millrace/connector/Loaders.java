package io.millrace.connector;

import io.millrace.chunk.Chunk;
import io.millrace.chunk.Framing;
import io.millrace.chunk.Split;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.protocol.Reading;
import io.millrace.ingest.Outcome;
import io.millrace.pipeline.Pipeline;
import io.millrace.pipeline.Sink;
import io.millrace.sink.Loader;
import java.io.Closeable;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/** Writes a lane's chunks to their sinks. A job has one or none, and a replay one for each spec. */
final class Loaders implements Closeable {
  private final PipelineId job;
  private final Function<Reading, Pipeline> specs;
  private final Function<Pipeline, Loader> opener;
  private final Map<Reading, Optional<Loader>> open = new HashMap<>();

  Loaders(PipelineId job, Function<Reading, Pipeline> specs, Function<Pipeline, Loader> opener) {
    this.job = job;
    this.specs = specs;
    this.opener = opener;
    var unused = loader(Reading.of(job));
  }

  /** Returns null, having done nothing, if the chunk's rows go to segments. */
  @Nullable Outcome load(Split split, Chunk chunk) throws IOException {
    Optional<Loader> loader =
        chunk.place().framing() instanceof Framing.Block
            ? Optional.empty()
            : loader(Reading.of(job, chunk.place()));
    return loader.isEmpty() ? null : loader.get().load(split, chunk);
  }

  void finish() throws IOException {
    for (Loader loader : loaders()) {
      loader.finish();
    }
  }

  void endJob() throws IOException {
    loader(Reading.of(job)).orElseThrow().endJob();
  }

  @Override
  public void close() throws IOException {
    IOUtils.close(loaders().toArray(Closeable[]::new));
  }

  private Optional<Loader> loader(Reading reading) {
    return open.computeIfAbsent(
        reading,
        same ->
            Optional.of(specs.apply(reading))
                .filter(spec -> spec.destination() instanceof Sink)
                .map(opener));
  }

  private List<Loader> loaders() {
    return open.values().stream().flatMap(Optional::stream).toList();
  }
}
