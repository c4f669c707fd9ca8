package io.millrace.fleet.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import io.millrace.catalog.Catalog;
import io.millrace.catalog.Manifest;
import io.millrace.catalog.OpenSegment;
import io.millrace.catalog.Segment;
import io.millrace.catalog.Timeline;
import io.millrace.columns.Interval;
import java.util.HashMap;
import java.util.Map;

/** Checks that no commit hides an open segment from Druid, or gives its id to other rows. */
final class OpenIds {
  private final Map<Name, OpenSegment.Key> owners = new HashMap<>();

  private record Name(String datasource, Interval interval, String version, int partition) {}

  void check(Manifest commit, Catalog catalog) {
    for (OpenSegment open : catalog.open().all()) {
      for (OpenSegment.Id id : open.ids()) {
        Name name = new Name(commit.datasource(), id.interval(), id.version(), id.partition());
        assertThat(owners.computeIfAbsent(name, same -> open.key()))
            .as("the owner of %s", id)
            .isEqualTo(open.key());
      }
      if (!open.isPublished()) {
        for (Timeline.Span span : catalog.timeline().spans(open.key().interval())) {
          assertThat(Iterables.getLast(open.ids()).version())
              .as("the latest version of %s", open)
              .isEqualTo(span.last().version());
        }
      }
    }
    for (Segment listed : commit.segments()) {
      OpenSegment.Key owner =
          owners.get(
              new Name(
                  commit.datasource(), listed.interval(), listed.version(), listed.partition()));
      if (owner != null) {
        assertThat(catalog.open().get(owner).orElseThrow().published().paths())
            .as("the files of %s", owner)
            .containsExactly(listed.file().path());
      }
    }
  }
}
