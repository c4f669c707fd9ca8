package io.millrace.fleet.protocol;

import io.millrace.dialect.CompiledSpec;
import io.millrace.files.LocalFiles;
import io.millrace.pipeline.Pipeline;
import io.millrace.plugin.Plugins;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The spec of a job, which reads its input once and ends. */
public sealed interface JobSpec extends StoredSpec {
  /** A later attempt at this job. */
  JobSpec as(PipelineId attempt, long now);

  /**
   * A job that a user submitted.
   *
   * @param files if there are any, they replace the spec's input
   * @param fileRoots the only folders that it may read; null allows any
   * @param attached whether a command waits for it, so that it should end if that command does
   */
  record Batch(
      PipelineId id,
      String spec,
      String baseDir,
      long time,
      List<String> files,
      @Nullable List<String> fileRoots,
      boolean attached)
      implements JobSpec {
    @Override
    public Batch as(PipelineId attempt, long now) {
      return new Batch(attempt, spec, baseDir, now, files, fileRoots, attached);
    }

    @Override
    public Pipeline compile(Plugins plugins) {
      return LocalFiles.insteadOf(
          CompiledSpec.stored(spec, Path.of(baseDir), plugins),
          files.stream().map(Path::of).toList());
    }

    @Override
    public String toString() {
      return "the spec of " + id.key();
    }
  }

  /** A job that the schedule of a stream started, with that stream's spec. */
  record Pull(PipelineId id, String spec, String baseDir, long time) implements JobSpec {
    @Override
    public Pull as(PipelineId attempt, long now) {
      return new Pull(attempt, spec, baseDir, now);
    }

    @Override
    public Pipeline compile(Plugins plugins) {
      return LocalFiles.insteadOf(CompiledSpec.stored(spec, Path.of(baseDir), plugins), List.of());
    }

    @Override
    public String toString() {
      return "the spec of " + id.key();
    }
  }

  /**
   * A job that reads the datasource's rejects instead of the spec's input.
   *
   * @param replayBefore 0, or in an earlier release the offset of the rejects topic that it read to
   * @param mends the stream and jobs whose rejects its spec reads, while the others' own specs read
   *     theirs; null for all
   */
  record Replay(
      PipelineId id,
      String spec,
      String baseDir,
      long time,
      long replayBefore,
      @Nullable List<PipelineId> mends)
      implements JobSpec {
    @Override
    public Replay as(PipelineId attempt, long now) {
      return new Replay(attempt, spec, baseDir, now, replayBefore, mends);
    }

    @Override
    public Pipeline compile(Plugins plugins) {
      return CompiledSpec.stored(spec, Path.of(baseDir), plugins).replaying();
    }

    @Override
    public String toString() {
      return "the spec of " + id.key();
    }
  }
}
