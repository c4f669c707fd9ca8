package io.millrace.connector;

import io.millrace.chunk.Framing;
import io.millrace.dialect.CompiledSpec;
import io.millrace.fleet.client.Specs;
import io.millrace.fleet.protocol.JobSpec;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.protocol.StoredSpec;
import io.millrace.fleet.rejects.RecordOrigin;
import io.millrace.fleet.rejects.Reject;
import io.millrace.pipeline.Source;
import io.millrace.plugin.Plugins;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Chooses the spec that reads each reject of a replay. */
final class ReplaySpecs {
  private final Specs specs;
  private final List<Framing.Replacement> replacements;
  private final @Nullable Set<PipelineId> mended;

  /** What the replay's own spec would read, were it posted. */
  private final Source own;

  ReplaySpecs(
      Specs specs, Plugins plugins, JobSpec.Replay replay, List<Framing.Replacement> replacements) {
    this.specs = specs;
    this.replacements = replacements;
    mended = replay.mends() == null ? null : Set.copyOf(replay.mends());
    own = CompiledSpec.stored(replay.spec(), Path.of(replay.baseDir()), plugins).source();
  }

  /** A stream that has moved on to another topic no longer has the spec of its earlier rejects. */
  Framing.Rejected of(Reject reject, PipelineId rejecter) {
    StoredSpec spec = specs.known(rejecter);
    String topic = rejecter.isJob() ? null : topic(reject);
    if (mended == null || spec == null || (mended.contains(rejecter) && reads(own, topic))) {
      return new Framing.Rejected(replacements, null, null);
    }
    return reads(specs.source(spec), topic)
        ? new Framing.Rejected(replacements, rejecter.key(), null)
        : new Framing.Rejected(
            replacements,
            null,
            "the stream no longer reads " + topic + "; replay with a spec of that topic");
  }

  private static @Nullable String topic(Reject reject) {
    return RecordOrigin.of(reject)
        .map(RecordOrigin::topic)
        .filter(topic -> !topic.equals(RecordOrigin.INBOX))
        .orElse(null);
  }

  /** A job's spec names no topic, so it reads whatever it was said to mend. */
  private static boolean reads(Source source, @Nullable String topic) {
    return topic == null
        || !(source instanceof Source.Endless)
        || (source instanceof Source.Kafka kafka && kafka.reads(topic));
  }
}
