package io.millrace.source.read;

import io.millrace.chunk.FileStore;
import java.io.IOException;
import java.io.InputStream;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/** A file's bytes as they are stored, up to some end. A long skip fetches nothing. */
final class StoredBytes extends InputStream {
  /** Reading fewer bytes than this costs less than a new request. */
  private static final long LONG_SKIP = 256 << 10;

  private final FileStore store;
  private final FileStore.Entry file;
  private final long end;
  private @Nullable InputStream open;
  private long position;

  StoredBytes(FileStore store, FileStore.Entry file, long end) {
    this.store = store;
    this.file = file;
    this.end = end;
  }

  static boolean isSeekable(FileStore.Entry file) {
    return file.remote() == null || file.remote().seekable();
  }

  long size() {
    return file.bytes();
  }

  long position() {
    return position;
  }

  @Override
  public int read() throws IOException {
    byte[] one = new byte[1];
    return readNBytes(one, 0, 1) == 0 ? -1 : one[0] & 0xFF;
  }

  @Override
  public int read(byte[] target, int offset, int length) throws IOException {
    if (position >= end) {
      return -1;
    }
    if (open == null) {
      open = store.open(file, position, end);
    }
    int count = open.read(target, offset, (int) Math.min(length, end - position));
    position += Math.max(0, count);
    return count;
  }

  @Override
  public long skip(long count) throws IOException {
    if (!isSeekable(file)
        || position + count >= file.bytes()
        || (open != null && count < LONG_SKIP)) {
      return super.skip(count);
    }
    close();
    position += count;
    return count;
  }

  @Override
  public void close() throws IOException {
    InputStream closing = open;
    open = null;
    IOUtils.close(closing);
  }
}
