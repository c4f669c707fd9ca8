package io.millrace.storage;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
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

  /** Stores a file. It appears whole or not at all, and is durable when this returns. */
  <T> T write(String path, Content<T> content) throws IOException;

  /** Throws {@link NoSuchFileException} if there is no such file. */
  InputStream open(String path) throws IOException;

  /** The names of the files directly in a folder, in any order. */
  List<String> list(String folder) throws IOException;

  /** Does nothing if there is no such file. */
  void delete(String path) throws IOException;

  /** How hard to compress {@code index.zip}, from 0 to 9. Its columns are compressed already. */
  int zipLevel();

  @Override
  default void close() {}
}
