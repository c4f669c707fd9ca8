package io.millrace.catalog;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Multimaps;
import com.google.common.math.LongMath;
import io.millrace.columns.Interval;
import java.math.RoundingMode;
import java.time.Duration;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Files of one span that background compaction should merge.
 *
 * <p>While a span is being appended to, files are merged with their equals, so a row is rewritten
 * once for each 32-fold growth. Once it has gone quiet it settles: all of it is merged, so that it
 * rolls up perfectly. Each time that late events reopen it, it must stay quiet four times as long.
 * A live stream's files are few already, and are left to {@link SparingPolicy}.
 *
 * @param lineage that of the outputs; null if they are to be left alone
 */
public record Compaction(
    Interval region, List<Served> inputs, int maxRows, @Nullable Lineage lineage) {
  private static final int FAN_IN = 32;
  private static final int TOP_LEVEL = 5;
  private static final int DEFAULT_MAX_ROWS = 5_000_000;

  /** Well before {@link Segment#MAX_PARTITION}, a span is merged whatever wrote it. */
  private static final int CROWDED = 30_000;

  /**
   * Druid loads the whole span again under its new version, so a small share of it waits for more
   * company.
   */
  private static final int WORTHWHILE_SHARE = 16;

  static final int MOST_WAITING = 8 * FAN_IN;

  /** What is due now, oldest span first. With no quiet time, it is all that will ever be. */
  public static List<Compaction> due(Catalog catalog, Interval region, long now, Duration quiet) {
    return catalog.timeline().spans(region).stream()
        .filter(span -> span.segments().size() > 1)
        .flatMap(span -> of(catalog, span, now, quiet.toMillis()).stream())
        .toList();
  }

  private static Optional<Compaction> of(
      Catalog catalog, Timeline.Span span, long now, long quietMillis) {
    Interval region = span.interval();
    List<Served> all = catalog.timeline().served(region);
    List<Served> streamed = all.stream().filter(each -> each.file().lineage() != null).toList();
    if (span.last().partition() > CROWDED && all.size() - streamed.size() > CROWDED / 2) {
      return Optional.of(new Compaction(region, all, DEFAULT_MAX_ROWS, null));
    }
    if (streamed.size() < 2) {
      return Optional.empty();
    }
    Lineage newest =
        streamed.stream()
            .map(Compaction::lineage)
            .max(Comparator.comparingLong(Lineage::appendedAt))
            .orElseThrow();
    int settles = streamed.stream().mapToInt(each -> lineage(each).settles()).max().orElseThrow();
    long idle = catalog.open().reach(region) ? -1 : now - newest.appendedAt();
    if (streamed.stream().anyMatch(each -> lineage(each).seldom())) {
      SparingPolicy policy = new SparingPolicy(streamed, all, newest.maxRows());
      return Optional.of(policy)
          .filter(same -> idle >= quietMillis * SparingPolicy.QUIETER)
          .flatMap(SparingPolicy::toSettle)
          .map(inputs -> merging(region, inputs, newest, settles + 1, true))
          .or(() -> policy.crowd().map(inputs -> merging(region, inputs, newest, settles, false)));
    }
    List<Served> small =
        streamed.stream().filter(each -> each.file().rows() < newest.maxRows()).toList();
    if (idle >= quietMillis * Math.pow(4, settles)
        && !streamed.stream().allMatch(each -> lineage(each).settled())) {
      List<Served> inputs = newest.rollup() ? streamed : small;
      long rows = inputs.stream().mapToLong(each -> each.file().rows()).sum();
      boolean helps =
          newest.rollup()
              || LongMath.divide(rows, newest.maxRows(), RoundingMode.CEILING) < inputs.size();
      if (helps && !inputs.stream().allMatch(each -> lineage(each).settled())) {
        return Optional.of(merging(region, inputs, newest, settles + 1, true));
      }
    }
    List<Served> growing =
        small.stream()
            .filter(
                each ->
                    each.file().rows() < newest.maxRows() / 2 && lineage(each).level() < TOP_LEVEL)
            .toList();
    return Multimaps.index(growing, each -> lineage(each).level()).asMap().values().stream()
        .filter(
            equals ->
                equals.size() >= MOST_WAITING
                    || (equals.size() >= FAN_IN && bytes(equals) * WORTHWHILE_SHARE >= bytes(all)))
        .findFirst()
        .map(equals -> merging(region, List.copyOf(equals), newest, settles, false));
  }

  private static Compaction merging(
      Interval region, List<Served> inputs, Lineage newest, int settles, boolean settled) {
    int level = 1 + inputs.stream().mapToInt(each -> lineage(each).level()).max().orElseThrow();
    return new Compaction(
        region,
        inputs,
        newest.maxRows(),
        new Lineage(
            newest.maxRows(),
            newest.rollup(),
            newest.appendedAt(),
            level,
            settles,
            settled,
            inputs.stream().anyMatch(each -> lineage(each).seldom())));
  }

  private static long bytes(Collection<Served> files) {
    return files.stream().mapToLong(each -> each.file().bytes()).sum();
  }

  static Lineage lineage(Served served) {
    return requireNonNull(served.file().lineage());
  }
}
