package io.millrace.catalog;

import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What a commit that is being put together does to the rejects. */
final class RejectsDraft {
  final List<Load> loads = new ArrayList<>();
  final List<String> forgottenLoads = new ArrayList<>();
  boolean imported;

  private final Rejects before;
  private final Map<String, RejectFile> listed = new LinkedHashMap<>();
  private final Set<String> unlisted = new LinkedHashSet<>();

  RejectsDraft(Rejects before) {
    this.before = before;
  }

  /** A file of which nothing counts any more is unlisted instead. */
  void list(RejectFile file) {
    if (file.inputs().isEmpty()) {
      unlist(file.path());
    } else {
      unlisted.remove(file.path());
      listed.put(file.path(), file);
    }
  }

  void unlist(String path) {
    listed.remove(path);
    if (before.byPath().containsKey(path)) {
      unlisted.add(path);
    }
  }

  /** The files that are listed after the commit. */
  Collection<RejectFile> after() {
    Map<String, RejectFile> files = new LinkedHashMap<>(before.byPath());
    files.keySet().removeAll(unlisted);
    files.putAll(listed);
    return files.values();
  }

  /** Null if it does nothing. */
  Rejects.@Nullable Notes notes() {
    return listed.isEmpty()
            && unlisted.isEmpty()
            && loads.isEmpty()
            && forgottenLoads.isEmpty()
            && !imported
        ? null
        : new Rejects.Notes(
            List.copyOf(listed.values()), List.copyOf(unlisted), loads, forgottenLoads, imported);
  }
}
