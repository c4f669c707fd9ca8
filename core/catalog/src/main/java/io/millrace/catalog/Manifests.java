package io.millrace.catalog;

import io.millrace.columns.Json;
import io.millrace.storage.DeepStorage;
import io.millrace.storage.SafeNames;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The catalog as deep storage holds it. Reading it needs no broker. */
public record Manifests(DeepStorage storage) {
  private static final int COMMITS_PER_SNAPSHOT = 100;
  private static final Pattern FILE_NAME = Pattern.compile("(\\d{12})(\\.snapshot)?\\.json");

  private record Name(long number, boolean snapshot) {}

  /**
   * Stores a commit. Doing so again is harmless, but it must follow the one before, and another
   * cannot take its number.
   */
  public void write(Manifest commit) throws IOException {
    String folder = folder(commit.datasource());
    String path = path(folder, new Name(commit.number(), false));
    try {
      if (!read(path).equals(commit)) {
        throw new IOException(
            path + " already holds another commit; is a second fleet writing this datasource?");
      }
    } catch (NoSuchFileException e) {
      if (commit.number() > 1 && !has(path(folder, new Name(commit.number() - 1, false)))) {
        if (names(folder).stream()
            .anyMatch(name -> name.snapshot && name.number >= commit.number())) {
          return;
        }
        throw lacking(commit.datasource(), commit.number() - 1);
      }
      store(path, commit);
    }
    if (commit.number() % COMMITS_PER_SNAPSHOT == 0) {
      Manifest all = load(commit.datasource()).snapshot();
      store(path(folder, new Name(all.number(), true)), all);
      // The snapshot before this one stays, with the commits after it, for readers that are under
      // way.
      for (Name name : names(folder)) {
        if (name.number < all.number() - COMMITS_PER_SNAPSHOT) {
          storage.delete(path(folder, name));
        }
      }
    }
  }

  /** A datasource that has no manifests has an empty catalog. */
  public Catalog load(String datasource) throws IOException {
    return follow(new Catalog(datasource));
  }

  /** Brings a catalog up to date, or returns a new one if it has fallen too far behind. */
  public Catalog follow(Catalog known) throws IOException {
    String folder = folder(known.datasource());
    List<Name> names = names(folder);
    long last = names.stream().mapToLong(Name::number).max().orElse(0);
    long snapshot = names.stream().filter(Name::snapshot).mapToLong(Name::number).max().orElse(0);
    Catalog catalog = last < known.number() ? new Catalog(known.datasource()) : known;
    if (snapshot > catalog.number()
        && (catalog.number() == 0 || !names.contains(new Name(catalog.number() + 1, false)))) {
      catalog = new Catalog(known.datasource());
      catalog.apply(read(path(folder, new Name(snapshot, true))));
    }
    for (long number = catalog.number() + 1; number <= last; number++) {
      catalog.apply(read(path(folder, new Name(number, false))));
    }
    return catalog;
  }

  /** Every datasource that has a manifest, in order. */
  public List<String> datasources() throws IOException {
    List<String> datasources = new ArrayList<>();
    for (String top : storage.folders()) {
      String folder = top + "/catalog";
      Optional<Name> last =
          names(folder).stream()
              .filter(name -> !name.snapshot)
              .max(Comparator.comparingLong(Name::number));
      if (last.isPresent()) {
        datasources.add(read(path(folder, last.get())).datasource());
      }
    }
    return datasources.stream().sorted().toList();
  }

  /** Says that a commit which was published is no longer there. */
  IOException lacking(String datasource, long commit) {
    return new IOException(
        "%s lacks commit %d, which was published; copy the datasource's files back into its folder"
            .formatted(storage.location(folder(datasource)), commit));
  }

  private boolean has(String path) throws IOException {
    try {
      storage.open(path).close();
      return true;
    } catch (NoSuchFileException e) {
      return false;
    }
  }

  private List<Name> names(String folder) throws IOException {
    return storage.list(folder).stream()
        .map(FILE_NAME::matcher)
        .filter(Matcher::matches)
        .map(parts -> new Name(Long.parseLong(parts.group(1)), parts.group(2) != null))
        .toList();
  }

  private Manifest read(String path) throws IOException {
    try (InputStream in = storage.open(path)) {
      Manifest manifest = Json.read(in, Manifest.class);
      if (manifest.format() > Manifest.FORMAT) {
        throw new IOException(path + " has format " + manifest.format() + ", from a newer release");
      }
      if (manifest.format() < 1) {
        throw new IOException(path + " is not a manifest");
      }
      return manifest;
    } catch (IllegalArgumentException e) {
      throw new IOException(path + " is damaged: it is not the JSON of a manifest");
    }
  }

  private void store(String path, Manifest manifest) throws IOException {
    storage.write(
        path,
        out -> {
          Json.write(manifest, out);
          return manifest;
        });
  }

  private static String path(String folder, Name name) {
    return String.format(
        Locale.ROOT, "%s/%012d%s.json", folder, name.number, name.snapshot ? ".snapshot" : "");
  }

  private static String folder(String datasource) {
    return SafeNames.of(datasource) + "/catalog";
  }
}
