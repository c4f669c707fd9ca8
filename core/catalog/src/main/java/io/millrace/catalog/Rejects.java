package io.millrace.catalog;

import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The rejects that a catalog lists, and the loads that bear on replaying them. */
public final class Rejects {
  private final Map<String, RejectFile> files = new LinkedHashMap<>();
  private final Map<String, Load> loads = new HashMap<>();
  private boolean imported;

  /**
   * What one commit does to them. An entry takes the place of any with its path, or its job.
   *
   * @param imported whether the rejects that an earlier release kept in a topic are now among them
   */
  public record Notes(
      List<RejectFile> listed,
      List<String> unlisted,
      List<Load> loads,
      List<String> forgottenLoads,
      boolean imported) {}

  Rejects() {}

  /** Oldest first. */
  public List<RejectFile> files() {
    return files.values().stream().sorted(Comparator.comparingLong(RejectFile::time)).toList();
  }

  /** Oldest first. */
  public List<Load> loads() {
    return loads.values().stream().sorted(Comparator.comparingLong(Load::time)).toList();
  }

  public Optional<Load> load(@Nullable String job) {
    return Optional.ofNullable(job).map(loads::get);
  }

  public boolean hasImported() {
    return imported;
  }

  Map<String, RejectFile> byPath() {
    return Collections.unmodifiableMap(files);
  }

  void apply(Notes notes) {
    notes.unlisted.forEach(files::remove);
    notes.listed.forEach(file -> files.put(file.path(), file));
    notes.forgottenLoads.forEach(loads::remove);
    notes.loads.forEach(load -> loads.put(load.job(), load));
    imported |= notes.imported;
  }

  Notes snapshot() {
    return new Notes(files(), List.of(), loads(), List.of(), imported);
  }
}
