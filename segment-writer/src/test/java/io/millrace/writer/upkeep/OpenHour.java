package io.millrace.writer.upkeep;

import io.millrace.catalog.Catalog;
import io.millrace.catalog.CatalogUpdate;
import io.millrace.catalog.Catalogs;
import io.millrace.catalog.Manifests;
import io.millrace.catalog.OpenSegment;
import io.millrace.catalog.SegmentFile;
import io.millrace.columns.Interval;
import io.millrace.storage.DeepStorage;
import io.millrace.storage.LocalStorage;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;

/** A datasource in deep storage, with one open segment. */
final class OpenHour {
  static final String NAME = "weir";
  static final Interval HOUR = new Interval(0, 3_600_000);
  static final OpenSegment.Key KEY = new OpenSegment.Key(1, HOUR, 0);

  final Catalogs catalogs;
  final Catalog catalog = new Catalog(NAME);
  private final Manifests manifests;

  OpenHour(Path folder) {
    DeepStorage storage = new LocalStorage(folder);
    catalogs = new Catalogs(storage);
    manifests = new Manifests(storage);
    commit(new CatalogUpdate.Allot(List.of(KEY)));
  }

  void commit(CatalogUpdate update) {
    try {
      manifests.write(catalog.commit(update, null, 0).orElseThrow());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    catalogs.latest(NAME, Catalog::number);
  }

  void publish() {
    commit(
        new CatalogUpdate.Streamed(
            new CatalogUpdate.Append(List.of(file("own")), List.of()),
            List.of(),
            List.of(),
            List.of(new CatalogUpdate.Filled(KEY, List.of("own"))),
            Set.of()));
  }

  /** Returns the new version. */
  String replace(String path) {
    commit(new CatalogUpdate.Replace(List.of(file(path)), List.of(), List.of()));
    return catalog.timeline().segments().get(0).version();
  }

  private static SegmentFile file(String path) {
    return new SegmentFile(
        path, HOUR, HOUR, 1, 1, 1, List.of(), List.of(), null, null, null, null, null);
  }
}
