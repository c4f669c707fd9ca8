package io.millrace.writer.upkeep;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.storage.DeepStorage;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.NoSuchFileException;
import java.util.List;
import org.apache.commons.io.function.IOSupplier;
import org.apache.commons.io.input.ProxyInputStream;

/**
 * Deep storage whose failures to hand over a file are {@link OutageException}s. Above it, they
 * could not be told from those of unpacking a damaged one.
 */
record SegmentSupply(DeepStorage storage) implements DeepStorage {
  @Override
  public InputStream open(String path) throws IOException {
    return watched(() -> storage.open(path));
  }

  /** Waiting does not help with a file in another kind of storage. */
  @Override
  public InputStream open(ObjectNode loadSpec) throws IOException {
    return loadSpec.path("type").equals(storage.loadSpec("any").path("type"))
        ? watched(() -> storage.open(loadSpec))
        : storage.open(loadSpec);
  }

  @Override
  public <T> T write(String path, Content<T> content) throws IOException {
    return storage.write(path, content);
  }

  @Override
  public List<String> list(String folder) throws IOException {
    return storage.list(folder);
  }

  @Override
  public void delete(String path) throws IOException {
    storage.delete(path);
  }

  @Override
  public int zipLevel() {
    return storage.zipLevel();
  }

  private static InputStream watched(IOSupplier<InputStream> file) throws IOException {
    try {
      return new ProxyInputStream(file.get()) {
        @Override
        protected void handleIOException(IOException failure) throws IOException {
          throw new OutageException(failure);
        }
      };
    } catch (NoSuchFileException e) {
      throw e;
    } catch (IOException e) {
      throw new OutageException(e);
    }
  }
}
