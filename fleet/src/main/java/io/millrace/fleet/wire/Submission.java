package io.millrace.fleet.wire;

import io.millrace.pipeline.Pipeline;
import io.millrace.spec.DruidSpec;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A spec, as its user wrote it, less its secrets.
 *
 * @param baseDir where its relative paths start
 * @param files if there are any, they replace the spec's input
 * @param fileRoots the only folders that it may read; null allows any
 * @param specFile the file of the specs folder that a stream came from
 * @param suspended whether a stream is stopped, keeping its place
 * @param attached whether a command waits for it, so that it should end if that command does
 */
public record Submission(
    PipelineId id,
    String spec,
    String baseDir,
    List<String> files,
    @Nullable List<String> fileRoots,
    boolean attached,
    @Nullable String specFile,
    boolean suspended)
    implements Message {

  public Pipeline compile() {
    Pipeline pipeline = DruidSpec.read(spec, Path.of(baseDir)).pipeline();
    return pipeline.reading(files.stream().map(Path::of).toList());
  }
}
