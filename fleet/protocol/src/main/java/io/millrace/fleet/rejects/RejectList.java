package io.millrace.fleet.rejects;

import io.millrace.catalog.Catalogs;
import io.millrace.catalog.Inputs;
import io.millrace.catalog.RejectFile;
import io.millrace.catalog.Replayable;
import io.millrace.storage.DeepStorage;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.function.IOFunction;

/** Shows the rejects that catalogs list. Failures are {@link UncheckedIOException}s. */
public record RejectList(Catalogs catalogs, DeepStorage storage) {
  private static final int MAX_GROUPS = 200;

  /** A file, and the inputs whose rejects a replay would read. */
  private record Listed(RejectFile file, Inputs replayable) {}

  /** The largest group comes first. */
  public List<RejectGroup> groups(String datasource) {
    return ask(
        datasource,
        files -> {
          Map<RejectFile.Group, RejectGroup> groups = new LinkedHashMap<>();
          for (Listed listed : files) {
            if (!addSummary(listed, groups)) {
              addEach(listed, groups);
            }
          }
          return groups.values().stream()
              .sorted(Comparator.comparingLong(RejectGroup::count).reversed())
              .toList();
        });
  }

  /** The oldest, one by one. */
  public List<RejectGroup.Example> events(String datasource, int limit) {
    return ask(
        datasource,
        files -> {
          List<RejectGroup.Example> events = new ArrayList<>();
          for (Iterator<Listed> next = files.iterator();
              next.hasNext() && events.size() < limit; ) {
            try (RejectReader reader = new RejectReader(storage, next.next().file)) {
              for (Reject reject = reader.next();
                  reject != null && events.size() < limit;
                  reject = reader.next()) {
                events.add(RejectGroup.Example.of(reject));
              }
            }
          }
          return events;
        });
  }

  /** Returns false if the file must be read: for its counts, or for the first of a group. */
  private static boolean addSummary(Listed listed, Map<RejectFile.Group, RejectGroup> groups) {
    List<RejectFile.Group> summary = listed.file.groups();
    boolean all = listed.replayable.equals(listed.file.inputs());
    if (summary == null
        || !(all || listed.replayable.isEmpty())
        || !summary.stream().allMatch(group -> groups.containsKey(group.counting(0)))) {
      return false;
    }
    for (RejectFile.Group group : summary) {
      groups.computeIfPresent(
          group.counting(0), (same, known) -> known.plus(group.count(), all ? group.count() : 0));
    }
    return true;
  }

  private void addEach(Listed listed, Map<RejectFile.Group, RejectGroup> groups)
      throws IOException {
    try (RejectReader reader = new RejectReader(storage, listed.file)) {
      reader.forEach(
          reject -> {
            RejectFile.Group key = reject.group();
            if (groups.size() >= MAX_GROUPS && !groups.containsKey(key)) {
              key = new RejectFile.Group(reject.kind(), null, "", 0);
            }
            RejectGroup known = groups.get(key);
            if (known == null) {
              known =
                  new RejectGroup(
                      reject.id().datasource(),
                      reject.kind(),
                      reject.field(),
                      0,
                      0,
                      RejectGroup.Example.of(reject));
            }
            groups.put(
                key,
                known.plus(
                    reject.events(),
                    reject.input().overlaps(listed.replayable) ? reject.events() : 0));
          });
    }
  }

  /** Starts again if a commit deletes a file meanwhile. */
  private <T> T ask(String datasource, IOFunction<List<Listed>, T> question) {
    List<Listed> files = listed(datasource);
    try {
      return question.apply(files);
    } catch (IOException e) {
      if (e instanceof NoSuchFileException && !listed(datasource).containsAll(files)) {
        return ask(datasource, question);
      }
      throw new UncheckedIOException(e);
    }
  }

  private List<Listed> listed(String datasource) {
    return catalogs.latest(
        datasource,
        catalog -> {
          Replayable replayable = new Replayable(catalog);
          return catalog.rejects().files().stream()
              .map(file -> new Listed(file, replayable.inputs(file)))
              .toList();
        });
  }
}
