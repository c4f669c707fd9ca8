package io.millrace.fleet.simulation;

import com.google.common.collect.Lists;
import io.millrace.catalog.Inputs;
import io.millrace.catalog.RejectFile;
import io.millrace.catalog.SegmentFile;
import io.millrace.columns.Interval;
import io.millrace.fleet.protocol.BlockContext;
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
  private final Map<String, List<Event>> contents = new HashMap<>();
  private final Predicate<String> fails;

  SimulatedStorage(Predicate<String> fails) {
    this.fails = fails;
  }

  /** A segment that holds some events of one hour. */
  SegmentFile upload(String datasource, List<Event> events, @Nullable String job) {
    String path = datasource + "/segment-" + contents.size();
    Interval hour = events.get(0).hour();
    contents.put(path, events);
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

  RejectFile upload(String datasource, List<Event> events, BlockContext.Rejects shared, long now) {
    String path = datasource + "/rejects-" + contents.size();
    contents.put(path, events);
    files.put(path, new byte[0]);
    Inputs inputs = Inputs.spanning(Lists.transform(events, Event::input));
    return new RejectFile(
        path, shared.kind(), now, events.size(), 1, shared.rejecter(), inputs, null);
  }

  /** Those that still count. */
  List<Event> eventsOf(RejectFile file) {
    return eventsOf(file.path()).stream()
        .filter(event -> event.input().overlaps(file.inputs()))
        .toList();
  }

  List<Event> eventsOf(String path) {
    return contents.get(path);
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
