package io.millrace.fleet.protocol;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import io.millrace.catalog.SpecVersion;
import io.millrace.dialect.CompiledSpec;
import io.millrace.pipeline.Pipeline;
import io.millrace.plugin.Plugins;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * The spec of a datasource's stream.
 *
 * @param specFile the file of the specs folder that it came from, if it did
 * @param relayed whether its topics are on another cluster
 */
public record StreamSpec(
    PipelineId id,
    String spec,
    String baseDir,
    long time,
    State state,
    @Nullable String specFile,
    boolean relayed)
    implements StoredSpec {
  public static final State RUNNING = new Running();
  public static final State SUSPENDED = new Suspended();
  public static final State TERMINATED = new Terminated();

  /** Whether a stream is read. In every state it keeps its place. */
  @JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME, property = "type")
  public sealed interface State permits Running, Suspended, Terminated, OffsetMove {}

  /** It is read. */
  public record Running() implements State {}

  /** It is stopped until it is resumed. */
  public record Suspended() implements State {}

  /** It is stopped, and no longer listed among the supervisors. */
  public record Terminated() implements State {}

  public static StreamSpec of(
      CompiledSpec spec, Path base, @Nullable String specFile, boolean relayed, long now) {
    return new StreamSpec(
        PipelineId.stream(spec.pipeline().datasource()),
        spec.json().toString(),
        base.toString(),
        now,
        spec.suspended() ? SUSPENDED : RUNNING,
        specFile,
        relayed);
  }

  /** Whether it is stopped, for any reason. */
  public boolean suspended() {
    return !(state instanceof Running);
  }

  public boolean terminated() {
    return state instanceof Terminated;
  }

  public StreamSpec in(State next, long now) {
    return new StreamSpec(id, spec, baseDir, now, next, specFile, relayed);
  }

  /** The same stream, which the specs folder no longer answers for. */
  public StreamSpec withoutFile() {
    return new StreamSpec(id, spec, baseDir, time, state, null, relayed);
  }

  /** The next job of a stream that pulls. */
  public JobSpec.Pull pulling(long now) {
    return new JobSpec.Pull(
        PipelineId.newJob(PipelineId.Kind.PULL, id.datasource()), spec, baseDir, now);
  }

  public SpecVersion version() {
    return new SpecVersion(time, shown().toString(), suspended(), terminated());
  }

  @Override
  public Pipeline compile(Plugins plugins) {
    return CompiledSpec.stored(spec, Path.of(baseDir), plugins);
  }

  @Override
  public String toString() {
    return "the spec of " + id.key();
  }
}
