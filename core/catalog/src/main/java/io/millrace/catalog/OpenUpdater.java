package io.millrace.catalog;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import io.millrace.columns.Interval;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Works out what an update does to the open segments. */
record OpenUpdater(Catalog catalog, Draft draft) {
  void allot(CatalogUpdate.Allot update) {
    for (OpenSegment.Key key : update.keys()) {
      if (draft.open.get(key).isEmpty() && !catalog.open().isGone(key)) {
        draft.open.put(new OpenSegment(key, draft.listing.allot(key.interval()), null));
      }
    }
  }

  /**
   * Lists a stream's files. Druid swaps an open segment for one file of the same id at once. For
   * any other files that takes a new version, which hides the id.
   */
  void publish(CatalogUpdate.Streamed update) {
    Map<String, SegmentFile> unlisted = new LinkedHashMap<>();
    update.rows().files().forEach(file -> unlisted.put(file.path(), file));
    Map<OpenSegment.Key, SegmentFile> inPlace = new LinkedHashMap<>();
    List<SegmentFile> divided = new ArrayList<>();
    for (CatalogUpdate.Filled filled : update.filled()) {
      OpenSegment open = draft.open.get(filled.key()).orElse(null);
      if (open != null) {
        List<SegmentFile> files =
            filled.paths().stream().map(path -> requireNonNull(unlisted.remove(path))).toList();
        if (files.size() == 1 && !open.isPublished()) {
          inPlace.put(open.key(), files.get(0));
        } else {
          divided.addAll(files);
          draft.open.put(open.publishedIn(files));
        }
      }
    }
    // Their rows were set aside, or were lost with the fleet's topics and are read again.
    draft.open.unpublished().stream()
        .map(OpenSegment::key)
        .filter(key -> !inPlace.containsKey(key) && !update.stillOpen().contains(key.epoch()))
        .forEach(draft.open::remove);
    relistWith(divided);
    inPlace.forEach(this::fill);
    unlisted.values().forEach(draft.listing::append);
    draft.positions.addAll(update.rows().positions());
  }

  void handOff(CatalogUpdate.HandOff update) {
    update.keys().stream()
        .filter(key -> draft.open.get(key).filter(OpenSegment::isPublished).isPresent())
        .forEach(draft.open::remove);
  }

  private void fill(OpenSegment.Key key, SegmentFile file) {
    OpenSegment open = draft.open.get(key).orElseThrow();
    draft.listing.fill(open.ids(), file);
    draft.open.put(open.publishedIn(List.of(file)));
  }

  /** A commit has one version, so each instant is listed anew only once. */
  private void relistWith(List<SegmentFile> files) {
    for (Interval region :
        Interval.listOf(Interval.union(Lists.transform(files, SegmentFile::interval)))) {
      List<SegmentFile> added =
          files.stream().filter(file -> region.encloses(file.interval())).toList();
      draft.listing.relist(
          region,
          Stream.concat(
                  catalog.timeline().served(region).stream(), added.stream().map(Served::whole))
              .toList(),
          Lists.transform(added, SegmentFile::interval));
    }
  }
}
