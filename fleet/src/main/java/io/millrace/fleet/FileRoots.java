package io.millrace.fleet;

import io.millrace.format.BadInputException;
import io.millrace.format.Split;
import io.millrace.pipeline.Source;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The folders that a job may read. Null allows any. Refusals are {@link BadInputException}s. */
public record FileRoots(@Nullable List<String> roots) {
  /** Checks the paths as they are written, which tells the sender nothing about what exists. */
  public void checkNames(Source source) {
    if (roots != null && source instanceof Source.LocalFiles local) {
      List<Path> allowed = roots.stream().map(Path::of).toList();
      Stream.concat(Stream.ofNullable(local.baseDir()), local.files().stream())
          .forEach(path -> require(path, path, allowed));
    }
  }

  /** Checks where links lead. */
  public void checkTargets(Source source, List<Split> splits) throws IOException {
    if (roots != null && source instanceof Source.LocalFiles) {
      List<Path> allowed = new ArrayList<>();
      for (String root : roots) {
        if (Files.exists(Path.of(root))) {
          allowed.add(Path.of(root).toRealPath());
        }
      }
      for (Split split : splits) {
        Path file = Path.of(split.name());
        require(file, file.toRealPath(), allowed);
      }
    }
  }

  private void require(Path named, Path target, List<Path> allowed) {
    if (allowed.stream().noneMatch(target::startsWith)) {
      throw new BadInputException(
          named + " is outside the folders that the API may read (millrace.file-roots): " + roots);
    }
  }
}
