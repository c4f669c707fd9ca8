package io.millrace.query;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Ascii;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Maps;
import com.google.common.collect.Multimaps;
import com.google.common.collect.Sets;
import io.millrace.catalog.Catalog;
import io.millrace.catalog.Catalogs;
import io.millrace.catalog.Manifests;
import io.millrace.catalog.Positions;
import io.millrace.catalog.Recency;
import io.millrace.catalog.Served;
import io.millrace.storage.DeepStorage;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The datasources of one query. Each is the files of one commit, and the live rows that it lacks.
 */
final class SqlTables implements AutoCloseable {
  /**
   * A server lets go of rows once they are published, which may be just after a catalog was read.
   */
  private static final int ATTEMPTS = 5;

  private final DeepStorage storage;
  private final Catalogs catalogs;
  private final LiveSource live;
  private final Map<String, SqlTable> byName = new ConcurrentHashMap<>();
  private final List<LiveSource.Snapshot> snapshots = new ArrayList<>();
  private final Map<String, Recency> withoutLiveRows = new TreeMap<>();

  private record Commit(
      long number, List<Positions> positions, List<Served> files, Optional<Recency> recency) {
    static Commit of(Catalog catalog) {
      return new Commit(
          catalog.number(), catalog.positions(), catalog.served(), Recency.of(catalog));
    }
  }

  SqlTables(DeepStorage storage, Catalogs catalogs, LiveSource live) {
    this.storage = storage;
    this.catalogs = catalogs;
    this.live = live;
  }

  /** Opens those that a parsed statement may need. */
  Collection<SqlTable> open(JsonNode syntax) throws IOException {
    for (String name : names(syntax)) {
      byName.put(name, open(name));
    }
    return byName.values();
  }

  @Nullable SqlTable get(String name) {
    return byName.get(name);
  }

  /** Those of some tables that have a stream, and lack its live rows. */
  List<Recency> publishedOnly(Set<String> names) {
    return List.copyOf(Maps.filterKeys(withoutLiveRows, names::contains).values());
  }

  @Override
  public void close() {
    snapshots.forEach(LiveSource.Snapshot::close);
  }

  private SqlTable open(String name) throws IOException {
    Commit commit = catalogs.latest(name, Commit::of);
    boolean listed = live.datasources().contains(name);
    for (int attempt = 0; attempt < ATTEMPTS && (listed || commit.recency.isPresent()); attempt++) {
      LiveSource.Snapshot rows = live.after(name, commit.number, commit.positions).orElse(null);
      if (rows != null) {
        snapshots.add(rows);
        return SqlTable.of(name, commit.files, rows, storage);
      }
      if (!listed || catalogs.latest(name, Catalog::number) == commit.number) {
        break;
      }
      commit = catalogs.cached(name, Commit::of);
    }
    commit.recency.ifPresent(recency -> withoutLiveRows.put(name, recency));
    return SqlTable.of(name, commit.files, null, storage);
  }

  /**
   * Those that a statement names or, if it names none, all, so that they can be listed or
   * suggested.
   */
  private List<String> names(JsonNode syntax) throws IOException {
    List<String> named =
        syntax.findValuesAsText("table_name").stream()
            .filter(name -> !name.isEmpty())
            .distinct()
            .toList();
    List<String> exact =
        named.stream()
            .filter(name -> catalogs.has(name) || live.datasources().contains(name))
            .toList();
    if (!named.isEmpty() && exact.equals(named)) {
      return named;
    }
    // To DuckDB, names that differ only in letter case are the same.
    ListMultimap<String, String> all =
        Multimaps.index(
            new TreeSet<>(
                Sets.union(Set.copyOf(new Manifests(storage).datasources()), live.datasources())),
            Ascii::toLowerCase);
    List<String> wanted =
        Stream.concat(
                exact.stream(),
                named.stream()
                    .map(name -> all.get(Ascii.toLowerCase(name)))
                    .filter(alike -> alike.size() == 1)
                    .flatMap(List::stream))
            .distinct()
            .toList();
    return wanted.isEmpty()
        ? all.asMap().values().stream()
            .filter(alike -> alike.size() == 1)
            .flatMap(Collection::stream)
            .toList()
        : wanted;
  }
}
