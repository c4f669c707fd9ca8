package io.millrace.files;

import io.millrace.dialect.druid.HadoopPaths;
import io.millrace.pipeline.Source;
import io.millrace.spec.ExternalResources;
import io.millrace.spec.SpecNode;
import java.io.IOException;
import java.nio.file.Path;
import java.util.NavigableSet;
import java.util.TreeSet;

/**
 * As in Hadoop: the files that a glob under {@code root} matches, and those in the folders that it
 * does.
 */
public record LocalGlob(Path root, String glob) implements LocalSource {
  @Override
  public boolean includes(String path) {
    Path file = Path.of(path);
    // Hadoop hides the files of a folder whose names start with a dot or an underscore.
    String pattern = glob.isEmpty() ? "{,[!_.]*}" : glob + "{,/[!_.]*}";
    return file.startsWith(root)
        && root.getFileSystem().getPathMatcher("glob:" + pattern).matches(root.relativize(file));
  }

  @Override
  public NavigableSet<Path> find() throws IOException {
    return addUnder(root, glob, new TreeSet<>());
  }

  /** Reads a path of a Hadoop job. */
  public static final class Type implements HadoopPaths.Scheme {
    @Override
    public String type() {
      return "file";
    }

    @Override
    public Source read(SpecNode node, String path) {
      String local = path.replaceFirst("^file:(//)?", "");
      int glob = HadoopPaths.GLOB.indexIn(local);
      int rootEnd = glob < 0 ? local.length() : local.lastIndexOf('/', glob) + 1;
      return new LocalGlob(
          ExternalResources.file(node, local.substring(0, rootEnd)), local.substring(rootEnd));
    }
  }
}
