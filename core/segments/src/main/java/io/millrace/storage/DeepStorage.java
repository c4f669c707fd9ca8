package io.millrace.storage;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.List;

/** Immutable files under paths such as {@code wikipedia/catalog/000000000001.json}. */
public interface DeepStorage extends AutoCloseable {
  /**
   * Writes a file's content, and may return something that it learned in doing so. It may be asked
   * twice.
   */
  interface Content<T> {
    T writeTo(OutputStream out) throws IOException;
  }

  /** A stored file, and when it was written. */
  record Entry(String path, Instant written) {}

  /** Stores a file. It appears whole or not at all, and is durable when this returns. */
  <T> T write(String path, Content<T> content) throws IOException;

  /** Throws {@link NoSuchFileException} if there is no such file. */
  InputStream open(String path) throws IOException;

  /** A file that Druid stored, if it is in this kind of storage. */
  default InputStream open(ObjectNode loadSpec) throws IOException {
    throw new IOException(
        "cannot read an adopted segment of the type "
            + loadSpec.path("type")
            + " with this deep storage");
  }

  /** The names of the files directly in a folder, in any order. */
  List<String> list(String folder) throws IOException;

  /** Every file under a folder, at any depth. A storage that lists none is never swept. */
  default List<Entry> walk(String folder) throws IOException {
    return List.of();
  }

  /** The names of the topmost folders. */
  default List<String> folders() throws IOException {
    throw new IOException("this kind of deep storage cannot list its folders");
  }

  /** Druid's {@code loadSpec} of a file. */
  default ObjectNode loadSpec(String path) {
    throw new UncheckedIOException(
        new IOException("Druid cannot load from this kind of deep storage"));
  }

  /** Where other programs find a file: its URI, or its path on this machine. */
  default String location(String path) {
    return path;
  }

  /** Does nothing if there is no such file. */
  void delete(String path) throws IOException;

  /** How hard to compress {@code index.zip}, from 0 to 9. Its columns are compressed already. */
  int zipLevel();

  @Override
  default void close() {}
}
