package io.millrace.catalog;

import com.google.common.collect.Iterables;
import io.millrace.columns.Interval;
import java.util.Comparator;
import java.util.Optional;

/**
 * How recent a stream's published rows are.
 *
 * @param until about when it read the last of them
 */
public record Recency(String datasource, String until) {
  /** None if the datasource has no stream, and so no rows but the published ones. */
  public static Optional<Recency> of(Catalog catalog) {
    // An open epoch's number is the time at which it began.
    Optional<Long> opened =
        catalog.open().all().stream()
            .filter(segment -> !segment.isPublished())
            .map(segment -> segment.key().epoch())
            .min(Comparator.naturalOrder());
    SpecVersion spec = Iterables.getLast(catalog.specs(), null);
    boolean streams = spec == null ? !catalog.positions().isEmpty() : !spec.terminated();
    return opened
        .or(() -> streams ? Optional.of(catalog.time()) : Optional.empty())
        .map(time -> new Recency(catalog.datasource(), Interval.iso(time)));
  }

  /** In words. */
  public String note() {
    return "this has only the published rows of %s: what its stream read until about %s"
        .formatted(datasource, until);
  }
}
