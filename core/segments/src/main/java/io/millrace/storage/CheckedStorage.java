package io.millrace.storage;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.NoSuchFileException;
import java.util.List;
import java.util.function.Supplier;

/**
 * Deep storage that is used only while it is the right one. A lost mount leaves an empty folder or
 * none, where a write would succeed and a listing would find nothing.
 *
 * @param opener gives the same storage each time, and is first asked when this is first used
 */
public record CheckedStorage(Supplier<DeepStorage> opener, Check check) implements DeepStorage {
  /** Knows the right storage. Both methods throw if this is not it. */
  public interface Check {
    void verify() throws IOException;

    /** May take the storage for the right one, if there has been none so far. */
    void claim() throws IOException;
  }

  /** If the storage went meanwhile, the file may be anywhere, so the write fails. */
  @Override
  public <T> T write(String path, Content<T> content) throws IOException {
    check.claim();
    return verified(opener.get().write(path, content));
  }

  @Override
  public InputStream open(String path) throws IOException {
    try {
      return opener.get().open(path);
    } catch (NoSuchFileException e) {
      throw verified(e);
    }
  }

  @Override
  public InputStream open(ObjectNode loadSpec) throws IOException {
    return opener.get().open(loadSpec);
  }

  @Override
  public List<String> list(String folder) throws IOException {
    return verified(opener.get().list(folder));
  }

  @Override
  public List<Entry> walk(String folder) throws IOException {
    return verified(opener.get().walk(folder));
  }

  @Override
  public List<String> folders() throws IOException {
    return verified(opener.get().folders());
  }

  @Override
  public ObjectNode loadSpec(String path) {
    return opener.get().loadSpec(path);
  }

  @Override
  public String location(String path) {
    return opener.get().location(path);
  }

  @Override
  public void delete(String path) throws IOException {
    check.verify();
    opener.get().delete(path);
  }

  @Override
  public int zipLevel() {
    return opener.get().zipLevel();
  }

  @Override
  public void close() {
    opener.get().close();
  }

  private <T> T verified(T result) throws IOException {
    check.verify();
    return result;
  }
}
