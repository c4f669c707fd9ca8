package io.millrace.fleet.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.columns.Json;
import io.millrace.pipeline.Pipeline;
import io.millrace.plugin.Plugins;
import io.millrace.spec.Redaction;
import java.util.List;

/** A spec in today's form, with the secrets that it needs, as the specs topic holds it. */
public sealed interface StoredSpec extends Message permits StreamSpec, JobSpec {
  PipelineId id();

  /** The spec's JSON. */
  String spec();

  /** Where its relative paths start. */
  String baseDir();

  /** When it was submitted or last changed, or 0 if that is not known. */
  long time();

  Pipeline compile(Plugins plugins);

  /** The spec without its secrets. */
  default JsonNode shown() {
    return Redaction.of(Json.read(spec().getBytes(UTF_8), JsonNode.class));
  }

  /** A new job that reads the datasource's rejects, those of some pipelines by this spec. */
  default JobSpec.Replay replaying(List<PipelineId> mended, long now) {
    PipelineId replay = PipelineId.newJob(PipelineId.Kind.REPLAY, id().datasource());
    return new JobSpec.Replay(replay, spec(), baseDir(), now, 0, mended);
  }
}
