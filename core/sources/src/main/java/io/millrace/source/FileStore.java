package io.millrace.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.chunk.BadInputException;
import io.millrace.pipeline.Source;
import java.io.ByteArrayInputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Somewhere that has files. */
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

  static FileStore of(Source source, ConnectorContext surroundings) {
    if (source instanceof Source.Inline inline) {
      return new Inline(inline.data().getBytes(UTF_8));
    }
    if (source instanceof Source.LocalFiles || source instanceof Source.LocalGlob) {
      return new LocalStore(source, surroundings.fileCheck());
    }
    if (source instanceof Source.Http http) {
      return new HttpStore(http, surroundings.mayReach());
    }
    if (source instanceof Source.S3 s3) {
      return new S3Store(s3, surroundings.s3Options().get());
    }
    throw new BadInputException("a supervisor spec names no files; give some to read");
  }

  /** One file, which is in memory. */
  record Inline(byte[] data) implements FileStore {
    @Override
    public List<Entry> list() {
      return List.of(new Entry("inline data", data.length, null));
    }

    @Override
    public InputStream open(Entry file, long offset, long end) {
      return new ByteArrayInputStream(data, (int) offset, data.length);
    }
  }
}
