package io.millrace.connector;

import io.millrace.fleet.Specs;
import io.millrace.fleet.rejects.RecordOrigin;
import io.millrace.fleet.rejects.Reject;
import io.millrace.fleet.wire.PipelineId;
import io.millrace.fleet.wire.Submission;
import io.millrace.format.Framing;
import io.millrace.pipeline.Source;
import io.millrace.spec.DruidSpec;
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

  ReplaySpecs(Specs specs, Submission replay, List<Framing.Replacement> replacements) {
    this.specs = specs;
    this.replacements = replacements;
    mended = replay.mends() == null ? null : Set.copyOf(replay.mends());
    own = DruidSpec.stored(replay.spec(), Path.of(replay.baseDir())).source();
  }

  /** A stream that has moved on to another topic no longer has the spec of its earlier rejects. */
  Framing.Rejected of(Reject reject, PipelineId rejecter) {
    Submission spec = specs.known(rejecter);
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
