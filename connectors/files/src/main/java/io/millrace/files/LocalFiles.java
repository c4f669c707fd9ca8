package io.millrace.files;

import io.millrace.chunk.BadInputException;
import io.millrace.pipeline.Pipeline;
import io.millrace.pipeline.Source;
import io.millrace.spec.ExternalResources;
import io.millrace.spec.SourceType;
import io.millrace.spec.SpecNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;
import org.apache.commons.io.FilenameUtils;
import org.jspecify.annotations.Nullable;

/** The listed files, and those anywhere under {@code baseDir} whose names match the filter. */
public record LocalFiles(@Nullable Path baseDir, String filter, List<Path> files)
    implements LocalSource {
  /** The pipeline as a job, reading these files instead of its own input if there are any. */
  public static Pipeline insteadOf(Pipeline pipeline, List<Path> files) {
    return pipeline.reading(
        files.isEmpty() ? pipeline.source().once() : new LocalFiles(null, "*", files));
  }

  @Override
  public NavigableSet<Path> find() throws IOException {
    NavigableSet<Path> found = new TreeSet<>(files);
    if (baseDir != null && !Files.isDirectory(baseDir)) {
      throw new BadInputException("baseDir " + baseDir + " is not a folder");
    }
    return baseDir == null ? found : addUnder(baseDir, filter, found);
  }

  @Override
  public boolean includes(String path) {
    Path file = Path.of(path);
    return files.contains(file)
        || (baseDir != null
            && file.startsWith(baseDir)
            && FilenameUtils.wildcardMatch(String.valueOf(file.getFileName()), filter));
  }

  /** Reads its part of a spec. */
  public static final class Type implements SourceType {
    @Override
    public String type() {
      return "local";
    }

    @Override
    public Source read(SpecNode source) {
      List<Path> files =
          source.get("files").elements().stream().map(ExternalResources::file).toList();
      SpecNode baseDir = files.isEmpty() ? source.require("baseDir") : source.get("baseDir");
      SpecNode filter = baseDir.isPresent() ? source.require("filter") : source.get("filter");
      return new LocalFiles(
          baseDir.isPresent() ? ExternalResources.file(baseDir) : null, filter.text("*"), files);
    }
  }
}
