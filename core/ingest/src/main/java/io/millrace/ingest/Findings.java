package io.millrace.ingest;

import com.google.common.collect.Iterables;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a user should hear about their data: the first rejects, and the values that became null.
 *
 * @param unvalued the listed columns that no stored event had a value for; null until there is one
 */
public record Findings(
    List<Reject> firstRejects, List<NulledCount> nulled, @Nullable List<EmptyColumn> unvalued) {
  public static final Findings NONE = new Findings(List.of(), List.of(), null);
  public static final int REJECTS_KEPT = 5;

  /** Where a rejected event came from, and why it was rejected. */
  public record Reject(String origin, String reason) {}

  public Findings plus(Findings later) {
    if (later.equals(NONE)) {
      return this;
    }
    Map<NulledCount.Key, NulledCount> byColumn = new LinkedHashMap<>();
    for (NulledCount values : Iterables.concat(nulled, later.nulled)) {
      byColumn.merge(values.key(), values, (a, b) -> a.plus(b.count()));
    }
    // A replay that fails rejects the same event again.
    Set<String> listed = firstRejects.stream().map(Reject::origin).collect(Collectors.toSet());
    return new Findings(
        Stream.concat(
                firstRejects.stream(),
                later.firstRejects.stream().filter(each -> !listed.contains(each.origin())))
            .limit(REJECTS_KEPT)
            .toList(),
        List.copyOf(byColumn.values()),
        inBoth(unvalued, later.unvalued));
  }

  private static @Nullable List<EmptyColumn> inBoth(
      @Nullable List<EmptyColumn> some, @Nullable List<EmptyColumn> others) {
    if (some == null || others == null) {
      return some == null ? others : some;
    }
    Set<String> names = others.stream().map(EmptyColumn::column).collect(Collectors.toSet());
    return some.stream().filter(each -> names.contains(each.column())).toList();
  }

  /**
   * Why a job with these findings and counts must fail, if it must. While it is still reading,
   * {@code read} is the highest long.
   */
  public Optional<String> failure(
      long read, long rejected, long maxRejects, @Nullable Double maxShare) {
    String first =
        firstRejects.isEmpty()
            ? ""
            : "; the first, at "
                + firstRejects.get(0).origin()
                + ": "
                + firstRejects.get(0).reason();
    if (rejected > maxRejects) {
      return Optional.of(
          "the spec allows %,d rejected events, and there were %,d%s"
              .formatted(maxRejects, rejected, first));
    }
    if (maxShare != null && read < Long.MAX_VALUE && (double) rejected > maxShare * (double) read) {
      return Optional.of(
          "the spec allows %s of the events to be rejected, and %,d of %,d were%s"
              .formatted(maxShare, rejected, read, first));
    }
    return read > 0 && rejected == read
        ? Optional.of("every event was rejected" + first)
        : Optional.empty();
  }
}
