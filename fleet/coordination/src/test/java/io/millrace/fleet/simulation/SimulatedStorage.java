package io.millrace.fleet.simulation;

import io.millrace.catalog.SegmentFile;
import io.millrace.columns.Interval;
import io.millrace.storage.DeepStorage;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.NoSuchFileException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Deep storage in memory. A call may fail, and a write that fails may yet have been made. */
final class SimulatedStorage implements DeepStorage {
  private final NavigableMap<String, byte[]> files = new TreeMap<>();
  private final Map<String, List<Event>> segments = new HashMap<>();
  private final Predicate<String> fails;

  SimulatedStorage(Predicate<String> fails) {
    this.fails = fails;
  }

  /** A segment that holds some events of one hour. */
  SegmentFile upload(String datasource, List<Event> events, @Nullable String job) {
    String path = datasource + "/segment-" + segments.size();
    Interval hour = events.get(0).hour();
    segments.put(path, events);
    files.put(path, new byte[0]);
    return new SegmentFile(
        path,
        hour,
        hour,
        1,
        events.size(),
        events.size(),
        List.of(),
        List.of(),
        null,
        null,
        null,
        job,
        null);
  }

  List<Event> eventsOf(String path) {
    return segments.get(path);
  }

  /** The files under a folder, by path. This never fails. */
  NavigableMap<String, byte[]> under(String folder) {
    return files.subMap(folder + "/", false, folder + "0", false);
  }

  @Override
  public <T> T write(String path, Content<T> content) throws IOException {
    check(path);
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    T result = content.writeTo(bytes);
    files.put(path, bytes.toByteArray());
    check(path);
    return result;
  }

  @Override
  public InputStream open(String path) throws IOException {
    check(path);
    if (!files.containsKey(path)) {
      throw new NoSuchFileException(path);
    }
    return new ByteArrayInputStream(files.get(path));
  }

  @Override
  public List<String> list(String folder) throws IOException {
    check(folder);
    return under(folder).keySet().stream()
        .map(path -> path.substring(folder.length() + 1))
        .toList();
  }

  @Override
  public void delete(String path) throws IOException {
    check(path);
    files.remove(path);
  }

  @Override
  public int zipLevel() {
    return 0;
  }

  private void check(String path) throws IOException {
    if (fails.test(path)) {
      throw new IOException("deep storage has failed on " + path);
    }
  }
}
