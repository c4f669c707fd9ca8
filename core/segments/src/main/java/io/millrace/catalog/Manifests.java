package io.millrace.catalog;

import io.millrace.columns.Json;
import io.millrace.storage.DeepStorage;
import io.millrace.storage.SafeNames;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The catalog as deep storage holds it. Reading it needs no broker. */
public record Manifests(DeepStorage storage) {
  private static final int COMMITS_PER_SNAPSHOT = 100;
  private static final Pattern FILE_NAME = Pattern.compile("(\\d{12})(\\.snapshot)?\\.json");

  /** Stores a commit. Doing so again is harmless, but another commit cannot take its number. */
  public void write(Manifest commit) throws IOException {
    String path = path(commit.datasource(), commit.number(), "");
    try {
      if (!read(path).equals(commit)) {
        throw new IOException(
            path + " already holds another commit; is a second fleet writing this datasource?");
      }
    } catch (NoSuchFileException e) {
      store(path, commit);
    }
    if (commit.number() % COMMITS_PER_SNAPSHOT == 0) {
      Manifest all = current(commit.datasource());
      store(path(all.datasource(), all.number(), ".snapshot"), all);
    }
  }

  /** The visible segments, as one manifest that has the last commit's number, or 0. */
  public Manifest current(String datasource) throws IOException {
    long last = 0;
    long snapshot = 0;
    for (String name : storage.list(folder(datasource))) {
      Matcher parts = FILE_NAME.matcher(name);
      if (parts.matches()) {
        long number = Long.parseLong(parts.group(1));
        last = Math.max(last, number);
        snapshot = parts.group(2) == null ? snapshot : Math.max(snapshot, number);
      }
    }
    List<Segment> segments = new ArrayList<>();
    if (snapshot > 0) {
      segments.addAll(read(path(datasource, snapshot, ".snapshot")).segments());
    }
    for (long number = snapshot + 1; number <= last; number++) {
      segments.addAll(read(path(datasource, number, "")).segments());
    }
    List<Segment> visible =
        Timeline.visible(segments).stream().map(Timeline.Visible::segment).toList();
    return new Manifest(Manifest.FORMAT, datasource, last, null, visible);
  }

  private Manifest read(String path) throws IOException {
    try (InputStream in = storage.open(path)) {
      Manifest manifest = Json.read(in.readAllBytes(), Manifest.class);
      if (manifest.format() != Manifest.FORMAT) {
        throw new IOException(path + " has format " + manifest.format() + ", from a newer release");
      }
      return manifest;
    } catch (IllegalArgumentException e) {
      throw new IOException(path + " is damaged", e);
    }
  }

  private void store(String path, Manifest manifest) throws IOException {
    storage.write(path, out -> new ByteArrayInputStream(Json.write(manifest)).transferTo(out));
  }

  private static String path(String datasource, long number, String kind) {
    return String.format(Locale.ROOT, "%s/%012d%s.json", folder(datasource), number, kind);
  }

  private static String folder(String datasource) {
    return SafeNames.of(datasource) + "/catalog";
  }
}
