package io.millrace.hdfs;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.millrace.chunk.BadInputException;
import io.millrace.chunk.FileStore;
import io.millrace.chunk.StartOverException;
import io.millrace.chunk.UnreachableException;
import io.millrace.dialect.druid.HadoopPaths;
import io.millrace.pipeline.Source;
import io.millrace.source.Download;
import io.millrace.spec.SpecNode;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.PathFilter;
import org.apache.hadoop.security.AccessControlException;

/**
 * As in Hadoop: the files that a glob matches, and those in the folders that it does, except the
 * hidden ones.
 */
public record HdfsSource(URI glob) implements Source, FileStore {
  private static final PathFilter VISIBLE =
      path -> !path.getName().startsWith("_") && !path.getName().startsWith(".");

  @Override
  public List<Entry> list() throws IOException {
    FileSystem hdfs = Hadoop.fileSystem(glob);
    List<FileStatus> files = new ArrayList<>();
    for (FileStatus match :
        requireNonNullElse(hdfs.globStatus(new Path(glob), VISIBLE), new FileStatus[0])) {
      files.addAll(
          match.isFile() ? List.of(match) : List.of(hdfs.listStatus(match.getPath(), VISIBLE)));
    }
    List<Entry> entries =
        files.stream()
            .filter(FileStatus::isFile)
            .sorted()
            .map(
                file ->
                    new Entry(
                        file.getPath().toString(),
                        file.getLen(),
                        new Remote(0, version(file), true)))
            .toList();
    if (entries.isEmpty()) {
      throw new BadInputException("no file matches " + new Path(glob));
    }
    return entries;
  }

  @Override
  public InputStream open(Entry file, long offset, long end) {
    try {
      FileSystem hdfs = Hadoop.fileSystem(glob);
      Path path = new Path(file.name());
      if (!version(hdfs.getFileStatus(path)).equals(requireNonNull(file.remote()).version())) {
        throw new StartOverException("it has changed since it was listed");
      }
      FSDataInputStream bytes = hdfs.open(path);
      bytes.seek(offset);
      return new Download(bytes, bytes);
    } catch (FileNotFoundException e) {
      throw new StartOverException("it was deleted after it was listed");
    } catch (AccessControlException e) {
      throw new BadInputException(String.valueOf(e.getMessage()));
    } catch (IOException e) {
      throw new UnreachableException("HDFS did not answer: " + e.getMessage());
    }
  }

  /** Reads a path of the {@code hdfs} input source. */
  public static final class Type implements HadoopPaths.Scheme {
    @Override
    public String type() {
      return "hdfs";
    }

    @Override
    public Source read(SpecNode node, String path) {
      return new HdfsSource(Hadoop.address(node, path));
    }
  }

  private static String version(FileStatus file) {
    return String.valueOf(file.getModificationTime());
  }
}
