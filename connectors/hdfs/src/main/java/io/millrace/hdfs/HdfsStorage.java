package io.millrace.hdfs;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.storage.DeepStorage;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.NoSuchFileException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.commons.io.output.CloseShieldOutputStream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.LocatedFileStatus;
import org.apache.hadoop.fs.Options;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.PathIsNotEmptyDirectoryException;
import org.apache.hadoop.fs.RemoteIterator;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.slf4j.LoggerFactory;

/** Deep storage in a folder of HDFS. A file is written under a hidden name, and then renamed. */
record HdfsStorage(URI root) implements DeepStorage {
  @Override
  public <T> T write(String path, Content<T> content) throws IOException {
    Path target = resolve(path);
    Path partial = new Path(target.getParent(), "." + UUID.randomUUID() + ".partial");
    try {
      T result;
      try (FSDataOutputStream file = Hadoop.newFile(partial).build()) {
        result = content.writeTo(CloseShieldOutputStream.wrap(file));
        file.hsync();
      }
      hdfs().rename(partial, target, Options.Rename.OVERWRITE);
      return result;
    } catch (IOException | RuntimeException e) {
      try {
        delete(partial);
      } catch (IOException another) {
        e.addSuppressed(another);
      }
      throw e;
    }
  }

  @Override
  public InputStream open(String path) throws IOException {
    return open(resolve(path));
  }

  @Override
  public InputStream open(ObjectNode loadSpec) throws IOException {
    return loadSpec.path("type").asText().equals("hdfs")
        ? open(new Path(loadSpec.path("path").asText()))
        : DeepStorage.super.open(loadSpec);
  }

  @Override
  public List<String> list(String folder) throws IOException {
    return names(resolve(folder), FileStatus::isFile);
  }

  @Override
  public List<String> folders() throws IOException {
    return names(new Path(root), FileStatus::isDirectory);
  }

  @Override
  public List<Entry> walk(String folder) throws IOException {
    List<Entry> entries = new ArrayList<>();
    if (hdfs().exists(resolve(folder))) {
      int rootLength = resolve(folder).toUri().getPath().length() - folder.length();
      for (RemoteIterator<LocatedFileStatus> files = hdfs().listFiles(resolve(folder), true);
          files.hasNext(); ) {
        FileStatus file = files.next();
        entries.add(
            new Entry(
                file.getPath().toUri().getPath().substring(rootLength),
                Instant.ofEpochMilli(file.getModificationTime())));
      }
    }
    return entries;
  }

  @Override
  public String location(String path) {
    return resolve(path).toString();
  }

  @Override
  public ObjectNode loadSpec(String path) {
    return JsonNodeFactory.instance
        .objectNode()
        .put("type", "hdfs")
        .put("path", resolve(path).toString());
  }

  @Override
  public void delete(String path) throws IOException {
    delete(resolve(path));
  }

  @Override
  public int zipLevel() {
    return 1;
  }

  /**
   * The folders that it leaves empty go too, short of the datasource's. Each would cost the name
   * node memory for good.
   */
  private void delete(Path file) throws IOException {
    var unused = hdfs().delete(file, false);
    int datasourceDepth = new Path(root).depth() + 1;
    Path folder = file.getParent();
    try {
      while (folder.depth() > datasourceDepth && hdfs().delete(folder, false)) {
        folder = folder.getParent();
      }
    } catch (PathIsNotEmptyDirectoryException e) {
      LoggerFactory.getLogger(HdfsStorage.class).debug("{} holds other files", folder);
    }
  }

  private InputStream open(Path file) throws IOException {
    try {
      return Hadoop.fileSystem(file.toUri().getAuthority() == null ? root : file.toUri())
          .open(file);
    } catch (FileNotFoundException e) {
      throw new NoSuchFileException(file.toString());
    }
  }

  private List<String> names(Path folder, Predicate<FileStatus> wanted) throws IOException {
    try {
      return Stream.of(hdfs().listStatus(folder))
          .filter(wanted)
          .map(entry -> entry.getPath().getName())
          .toList();
    } catch (FileNotFoundException e) {
      return List.of();
    }
  }

  private Path resolve(String path) {
    return new Path(new Path(root), path);
  }

  private DistributedFileSystem hdfs() throws IOException {
    return Hadoop.hdfs(root);
  }
}
