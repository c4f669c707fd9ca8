package io.millrace.fleet.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonTypeName;
import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Ascii;
import io.millrace.catalog.SpecVersion;
import io.millrace.columns.Json;
import io.millrace.dialect.CompiledSpec;
import io.millrace.files.LocalFiles;
import io.millrace.pipeline.Pipeline;
import io.millrace.plugin.Plugins;
import io.millrace.spec.Redaction;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A spec in today's form, with the secrets that it needs.
 *
 * @param baseDir where its relative paths start
 * @param files if there are any, they replace the spec's input
 * @param fileRoots the only folders that it may read; null allows any
 * @param attached whether a command waits for it, so that it should end if that command does
 * @param specFile the file of the specs folder that a stream came from
 * @param suspended whether a stream is stopped, keeping its place
 * @param terminated whether a suspended stream is no longer listed among the supervisors
 * @param replayBefore set if a job reads the rejects up to this offset instead of the spec's input
 * @param mends the stream and jobs whose rejects a replay's spec reads, while the others' own specs
 *     read theirs; null for all
 * @param relayed whether a stream's topics are on another cluster
 * @param move set while a stream is suspended to move its offsets; any other order ends it
 */
@JsonTypeName("Submission")
public record StoredSpec(
    PipelineId id,
    String spec,
    String baseDir,
    List<String> files,
    @Nullable List<String> fileRoots,
    boolean attached,
    @Nullable String specFile,
    boolean suspended,
    @Nullable Long submittedAt,
    @Nullable Long replayBefore,
    @Nullable List<PipelineId> mends,
    boolean terminated,
    boolean relayed,
    @Nullable OffsetMove move)
    implements Message {
  private static final Pattern NUMBER_TYPE =
      Pattern.compile("(?<=\"type\":\")(?i:long|float|double)(?=\")");

  public StoredSpec {
    // A submission without a time is from when the type of a dimension could have any letter case.
    spec =
        submittedAt == null
            ? NUMBER_TYPE.matcher(spec).replaceAll(type -> Ascii.toLowerCase(type.group()))
            : spec;
  }

  public static StoredSpec of(PipelineId id, CompiledSpec spec, Path base, boolean relayed) {
    return new StoredSpec(
        id,
        spec.json().toString(),
        base.toString(),
        List.of(),
        null,
        false,
        null,
        spec.suspended(),
        System.currentTimeMillis(),
        null,
        null,
        false,
        relayed,
        null);
  }

  public StoredSpec reading(List<Path> inputs, @Nullable List<String> roots, boolean awaited) {
    List<String> names =
        inputs.stream().map(file -> file.toAbsolutePath().normalize().toString()).toList();
    return from(names, roots, awaited, specFile);
  }

  public StoredSpec fromFile(@Nullable String name) {
    return from(files, fileRoots, attached, name);
  }

  public StoredSpec suspending(boolean stopped) {
    return changed(stopped, false, null);
  }

  public StoredSpec terminating() {
    return changed(true, true, null);
  }

  public StoredSpec moving(OffsetMove begun) {
    return changed(true, false, begun);
  }

  /** The spec without its secrets. */
  public JsonNode shown() {
    return Redaction.of(Json.read(spec.getBytes(UTF_8), JsonNode.class));
  }

  public SpecVersion version() {
    return new SpecVersion(time(), shown().toString(), suspended, terminated);
  }

  /** A new job that reads the datasource's rejects, those of some pipelines by this spec. */
  public StoredSpec replaying(long before, List<PipelineId> mended) {
    return job(PipelineId.newJob(PipelineId.REPLAY, id.datasource()), before, mended)
        .reading(List.of(), null, false);
  }

  /** The next job of a stream that pulls. */
  public StoredSpec pulling() {
    return job(PipelineId.newJob(PipelineId.PULL, id.datasource()), null, null);
  }

  /** A later attempt at this job. */
  public StoredSpec as(PipelineId attempt) {
    return job(attempt, replayBefore, mends);
  }

  /** When it was submitted, or 0 if that is not known. */
  public long time() {
    return requireNonNullElse(submittedAt, 0L);
  }

  public Pipeline compile(Plugins plugins) {
    Pipeline pipeline = CompiledSpec.stored(spec, Path.of(baseDir), plugins);
    if (replayBefore != null) {
      return pipeline.replaying(replayBefore);
    }
    return id.isJob()
        ? LocalFiles.insteadOf(pipeline, files.stream().map(Path::of).toList())
        : pipeline;
  }

  @Override
  public String toString() {
    return "the spec of " + id.key();
  }

  private StoredSpec from(
      List<String> inputs, @Nullable List<String> roots, boolean awaited, @Nullable String file) {
    return new StoredSpec(
        id,
        spec,
        baseDir,
        inputs,
        roots,
        awaited,
        file,
        suspended,
        submittedAt,
        replayBefore,
        mends,
        terminated,
        relayed,
        move);
  }

  private StoredSpec job(
      PipelineId job, @Nullable Long rejectsBefore, @Nullable List<PipelineId> mended) {
    return new StoredSpec(
        job,
        spec,
        baseDir,
        files,
        fileRoots,
        attached,
        null,
        false,
        System.currentTimeMillis(),
        rejectsBefore,
        mended,
        false,
        false,
        null);
  }

  private StoredSpec changed(boolean stopped, boolean ended, @Nullable OffsetMove moving) {
    return new StoredSpec(
        id,
        spec,
        baseDir,
        files,
        fileRoots,
        attached,
        specFile,
        stopped,
        System.currentTimeMillis(),
        replayBefore,
        mends,
        ended,
        relayed,
        moving);
  }
}
