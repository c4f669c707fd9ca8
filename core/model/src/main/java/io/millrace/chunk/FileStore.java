package io.millrace.chunk;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Somewhere that has files. A source that is one needs nothing else to be read. */
public interface FileStore extends Closeable {
  /**
   * A file.
   *
   * @param bytes its size as it is stored, or 0 if that is not known
   * @param remote null for a file of this machine
   */
  record Entry(String name, long bytes, @Nullable Remote remote) {}

  /**
   * A file on a server.
   *
   * @param index which of the source's addresses it has, if its name does not say
   * @param version null if the server does not tell when it changes
   * @param seekable whether the server can start in its middle
   */
  record Remote(int index, @Nullable String version, boolean seekable) {}

  /** Throws {@link BadInputException} if there are none. */
  List<Entry> list() throws IOException;

  /**
   * The bytes from an offset on, of which none past {@code end} will be read. Throws {@link
   * StartOverException} if the file is no longer the version that was listed. The stream's failures
   * are {@link UnreachableException}s if they may pass.
   */
  InputStream open(Entry file, long offset, long end) throws IOException;

  /** Where a file is on this machine, if it is. */
  default @Nullable Path path(String name) {
    return null;
  }

  @Override
  default void close() throws IOException {}

  /** HTTP's header for some bytes, or null for all. */
  static @Nullable String range(long offset, long end) {
    if (end == Long.MAX_VALUE) {
      return offset == 0 ? null : "bytes=" + offset + "-";
    }
    return "bytes=" + offset + "-" + (end - 1);
  }
}
