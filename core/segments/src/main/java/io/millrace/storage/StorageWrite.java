package io.millrace.storage;

import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import org.apache.commons.io.function.IORunnable;
import org.jspecify.annotations.Nullable;

/**
 * Tells a storage's failures from those of the content that it is given. The content runs inside
 * the storage's call and calls the storage's stream, so an exception's type does not say whose it
 * is.
 */
public final class StorageWrite {
  private boolean streamFailed;
  private @Nullable RuntimeException ofContent;

  private StorageWrite() {}

  /**
   * Whatever the storage throws is an {@link IOException}. What the content throws is unchanged.
   */
  public static <T> T of(DeepStorage storage, String path, DeepStorage.Content<T> content)
      throws IOException {
    StorageWrite write = new StorageWrite();
    try {
      return storage.write(path, out -> write.fill(out, content));
    } catch (IOException | RuntimeException e) {
      if (write.ofContent != null) {
        throw write.ofContent;
      }
      throw e instanceof IOException failure ? failure : new IOException("cannot write " + path, e);
    }
  }

  private <T> T fill(OutputStream out, DeepStorage.Content<T> content) throws IOException {
    try {
      return content.writeTo(new Watched(out));
    } catch (RuntimeException e) {
      ofContent = streamFailed ? null : e;
      throw e;
    }
  }

  /** Notes that the storage's stream has failed, however the content then reports that. */
  private final class Watched extends FilterOutputStream {
    Watched(OutputStream out) {
      super(out);
    }

    @Override
    public void write(int value) throws IOException {
      watch(() -> out.write(value));
    }

    @Override
    public void write(byte[] bytes, int from, int length) throws IOException {
      watch(() -> out.write(bytes, from, length));
    }

    @Override
    public void flush() throws IOException {
      watch(out::flush);
    }

    @Override
    public void close() throws IOException {
      watch(out::close);
    }

    private void watch(IORunnable call) throws IOException {
      try {
        call.run();
      } catch (IOException | RuntimeException e) {
        streamFailed = true;
        throw e;
      }
    }
  }
}
