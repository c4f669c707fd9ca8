package io.millrace.druid.view;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Preconditions;
import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeSet;
import com.google.common.io.ByteStreams;
import com.google.common.util.concurrent.MoreExecutors;
import com.google.common.util.concurrent.Uninterruptibles;
import io.millrace.columns.EncodedBlock;
import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.MappedByteBuffer;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiFunction;
import org.apache.druid.java.util.common.ByteBufferUtils;

/** One file, whose ranges are handed out and taken back. Any number of threads may use it. */
final class Scratch implements AutoCloseable {
  /** The JDK keeps a direct buffer for each thread, as large as the most that it moved at once. */
  private static final int CHUNK_BYTES = 128 << 10;

  /** Such a file loses its name as it is opened, so a killed process leaves nothing. */
  private static final Set<StandardOpenOption> NAMELESS =
      Set.of(
          StandardOpenOption.CREATE_NEW,
          StandardOpenOption.READ,
          StandardOpenOption.WRITE,
          StandardOpenOption.DELETE_ON_CLOSE);

  private final Path folder;
  private final long limit;
  private final AsynchronousFileChannel file;
  private final RangeSet<Long> free = TreeRangeSet.create();
  private long usedBytes;

  Scratch(Path folder, long limit) {
    this.folder = folder;
    this.limit = limit;
    free.add(Range.closedOpen(0L, limit));
    try {
      // Cancelling a query interrupts its threads, and that would close a plain channel for all.
      file =
          AsynchronousFileChannel.open(
              newPath(), NAMELESS, MoreExecutors.newDirectExecutorService());
    } catch (IOException e) {
      throw failure("keep", e);
    }
  }

  /** Leaves the buffer's position alone. */
  Extent write(ByteBuffer bytes) {
    Extent extent = allocate(bytes.remaining());
    try {
      move(bytes, extent.start, file::write);
      return extent;
    } catch (IOException e) {
      extent.free();
      throw failure("keep", e);
    }
  }

  /** Writes arrays end to end to a file of their own, which lasts until it is unmapped. */
  MappedByteBuffer map(List<byte[]> pieces) {
    try (FileChannel own = FileChannel.open(newPath(), NAMELESS)) {
      for (byte[] piece : pieces) {
        ByteStreams.copy(new ByteArrayInputStream(piece), Channels.newOutputStream(own));
      }
      MappedByteBuffer mapped = own.map(FileChannel.MapMode.READ_ONLY, 0, own.size());
      count(mapped.capacity());
      return mapped;
    } catch (IOException e) {
      throw failure("keep", e);
    }
  }

  /** Nothing may read the buffer again. */
  void unmap(MappedByteBuffer mapped) {
    count(-mapped.capacity());
    ByteBufferUtils.unmap(mapped);
  }

  synchronized long usedBytes() {
    return usedBytes;
  }

  @Override
  public void close() {
    try {
      file.close();
    } catch (IOException e) {
      throw failure("release", e);
    }
  }

  private Path newPath() throws IOException {
    return Files.createDirectories(folder).resolve(UUID.randomUUID() + ".live");
  }

  private synchronized void count(int bytes) {
    usedBytes += bytes;
  }

  /** Takes the first gap that fits, which keeps the file short. */
  private synchronized Extent allocate(int size) {
    for (Range<Long> gap : free.asRanges()) {
      long start = gap.lowerEndpoint();
      if (gap.upperEndpoint() - start >= size) {
        free.remove(Range.closedOpen(start, start + size));
        usedBytes += size;
        return new Extent(start, size);
      }
    }
    throw failure("keep", new IOException("no space left"));
  }

  private synchronized void release(long start, int size) {
    free.add(Range.closedOpen(start, start + size));
    usedBytes -= size;
    Range<Long> gap = free.rangeContaining(start);
    if (gap != null && gap.upperEndpoint() == limit) {
      try {
        file.truncate(gap.lowerEndpoint());
      } catch (IOException ignored) {
        // The room is used again all the same.
      }
    }
  }

  private static void move(
      ByteBuffer buffer, long position, BiFunction<ByteBuffer, Long, Future<Integer>> transfer)
      throws IOException {
    for (int done = 0; done < buffer.remaining(); ) {
      ByteBuffer chunk =
          buffer.slice(buffer.position() + done, Math.min(CHUNK_BYTES, buffer.remaining() - done));
      try {
        Future<Integer> result = transfer.apply(chunk, position + done);
        int moved = requireNonNull(Uninterruptibles.getUninterruptibly(result));
        if (moved < 0) {
          throw new EOFException();
        }
        done += moved;
      } catch (ExecutionException e) {
        throw e.getCause() instanceof IOException cause ? cause : new IOException(e);
      }
    }
  }

  private UncheckedIOException failure(String action, IOException cause) {
    return new UncheckedIOException(
        "cannot %s live rows in %s, which holds %,d MiB of them: %s"
            .formatted(action, folder, usedBytes() >> 20, cause),
        cause);
  }

  /** A range of the file. */
  final class Extent implements EncodedBlock.Source {
    private final long start;
    private final int size;
    private final AtomicBoolean freed = new AtomicBoolean();

    private Extent(long start, int size) {
      this.start = start;
      this.size = size;
    }

    int size() {
      return size;
    }

    @Override
    public ByteBuffer read(int offset, int length) {
      long position = start + Objects.checkFromToIndex(offset, offset + length, size);
      ByteBuffer bytes = ByteBuffer.allocate(length);
      try {
        move(bytes, position, file::read);
      } catch (IOException e) {
        checkHeld();
        throw failure("read", e);
      }
      // Only now, since the range may have been given to other rows while it was read.
      checkHeld();
      return bytes;
    }

    void free() {
      if (!freed.getAndSet(true)) {
        release(start, size);
      }
    }

    private void checkHeld() {
      Preconditions.checkState(!freed.get(), Shared.CLOSED);
    }
  }
}
