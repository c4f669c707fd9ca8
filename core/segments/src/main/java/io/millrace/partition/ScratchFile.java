package io.millrace.partition;

import io.millrace.columns.EncodedBlock;
import io.millrace.columns.Rows;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Objects;
import java.util.UUID;

/** A file that blocks are put in, so that their columns can be read in any order. */
public final class ScratchFile implements Closeable {
  private final FileChannel file;
  private final Path folder;
  private final long reserveBytes;

  /** The disk is too small for the work. */
  public static final class FullException extends IOException {
    private static final long serialVersionUID = 1;

    FullException(long usedBytes) {
      super(
          "the disk of the state folder has no room for more than %,d MiB of scratch; give the writer a larger one"
              .formatted(usedBytes >> 20));
    }
  }

  public ScratchFile(Path folder) throws IOException {
    this(folder, 0);
  }

  /** It never leaves its disk with less room than the reserve. */
  public ScratchFile(Path folder, long reserveBytes) throws IOException {
    this.folder = folder;
    this.reserveBytes = reserveBytes;
    // Where the system allows, the file has no name from now on, so a killed process leaves
    // nothing.
    file =
        FileChannel.open(
            Files.createDirectories(folder).resolve(UUID.randomUUID() + ".spool"),
            StandardOpenOption.CREATE_NEW,
            StandardOpenOption.READ,
            StandardOpenOption.WRITE,
            StandardOpenOption.DELETE_ON_CLOSE);
  }

  /** Failures to write, and later to read, are {@link UncheckedIOException}s. */
  public EncodedBlock keep(Rows rows) {
    return new EncodedBlock(append(ByteBuffer.wrap(EncodedBlock.encode(rows))));
  }

  /** Failures to write, and later to read, are {@link UncheckedIOException}s. */
  public EncodedBlock.Source append(ByteBuffer bytes) {
    int total = bytes.remaining();
    try {
      long start = file.position();
      if (reserveBytes > 0 && folder.toFile().getUsableSpace() - total < reserveBytes) {
        throw new FullException(start);
      }
      while (bytes.hasRemaining()) {
        file.write(bytes);
      }
      return (offset, length) ->
          read(start + Objects.checkFromIndexSize(offset, length, total), length);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() throws IOException {
    file.close();
  }

  private ByteBuffer read(long position, int length) {
    ByteBuffer bytes = ByteBuffer.allocate(length);
    try {
      while (bytes.hasRemaining()) {
        if (file.read(bytes, position + bytes.position()) < 0) {
          throw new EOFException();
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.flip();
  }
}
