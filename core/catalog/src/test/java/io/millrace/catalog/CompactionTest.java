package io.millrace.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.math.LongMath;
import io.millrace.columns.Interval;
import java.math.RoundingMode;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The policy, on a simulated stream that publishes every 30 seconds. */
class CompactionTest {
  private static final long PERIOD = 30_000;
  private static final long DAY = Duration.ofDays(1).toMillis();
  private static final int MAX_ROWS = 5_000_000;
  private static final Duration QUIET = Duration.ofMinutes(10);

  private final Catalog catalog = new Catalog("weir");
  private final Set<Interval> open = new LinkedHashSet<>();
  private long files;
  private long rowsAppended;
  private long rowsRewritten;
  private int highestPartition;

  /** One publication in a hundred also brings events that are late by three hours on average. */
  @ParameterizedTest
  @CsvSource({"24, 10", "720, 10", "8760, 10"})
  void overAYearARowIsRewrittenAtMostSixTimesOnAverage(int hoursPerSegment, int rowsPerPeriod) {
    long width = Duration.ofHours(hoursPerSegment).toMillis();
    Random random = new Random(1);
    for (long now = DAY; now < 366 * DAY; now += PERIOD) {
      publish(now / width * width, width, rowsPerPeriod, now);
      if (random.nextInt(100) == 0) {
        publish(
            Math.max(0, now - (long) (random.nextExponential() * DAY / 8)) / width * width,
            width,
            1,
            now);
      }
      if (now % (10 * PERIOD) == 0) {
        compact(now, QUIET);
      }
    }
    compact(Long.MAX_VALUE, Duration.ZERO);

    double rewrites = (double) rowsRewritten / rowsAppended;
    System.out.printf(
        "%d h segments, %d rows a period: %.2f rewrites%n",
        hoursPerSegment, rowsPerPeriod, rewrites);
    assertThat(rewrites).isLessThanOrEqualTo(6);
    assertThat(highestPartition).isLessThan(1_000);
    assertThat(catalog.served().stream().mapToLong(each -> each.file().rows()).sum())
        .isEqualTo(rowsAppended);
    assertThat(catalog.timeline().spans(Interval.ETERNITY))
        .allSatisfy(
            span ->
                assertThat(span.segments())
                    .hasSize(
                        segmentsFor(
                            span.segments().stream().mapToLong(each -> each.file().rows()).sum())));
  }

  @Test
  void anIntervalThatJobsHaveCrowdedIsMergedBeforeDruidsLimit() {
    catalog.commit(
        Ticks.append(
            IntStream.range(0, 30_002)
                .mapToObj(n -> Ticks.file("job" + n, 0, DAY))
                .toArray(SegmentFile[]::new)),
        null,
        0);

    assertThat(Compaction.due(catalog, Interval.ETERNITY, 0, QUIET))
        .singleElement()
        .satisfies(due -> assertThat(due.inputs()).hasSize(30_002));
  }

  private void publish(long start, long width, int rows, long now) {
    Interval interval = new Interval(start, start + width);
    Manifest commit =
        catalog
            .commit(
                Ticks.append(file(interval, rows, Lineage.fresh(MAX_ROWS, true, now))), null, now)
            .orElseThrow();
    highestPartition = Math.max(highestPartition, commit.segments().get(0).partition());
    rowsAppended += rows;
    open.add(interval);
  }

  /** Looking only at the intervals that have something ahead of them keeps the test quick. */
  private void compact(long now, Duration quiet) {
    for (Interval interval : List.copyOf(open)) {
      for (Compaction due : Compaction.due(catalog, interval, now, quiet)) {
        long rows = due.inputs().stream().mapToLong(each -> each.file().rows()).sum();
        int count = segmentsFor(rows);
        List<SegmentFile> outputs =
            IntStream.range(0, count)
                .mapToObj(
                    n ->
                        file(
                            interval,
                            (int) (rows * (n + 1) / count - rows * n / count),
                            due.lineage()))
                .toList();
        catalog.commit(
            new CatalogUpdate.Rewrite(
                List.of(new CatalogUpdate.Swap(interval, due.inputs(), outputs)), true),
            null,
            0);
        catalog.apply(forgetting(catalog.number()));
        rowsRewritten += rows;
        if (due.lineage().settled()) {
          open.remove(interval);
        }
      }
    }
  }

  private Manifest forgetting(long change) {
    return new Manifest(
        Manifest.FORMAT,
        "weir",
        change + 1,
        null,
        List.of(),
        new Manifest.Notes(
            0,
            List.of(),
            List.of(change),
            List.of(),
            List.of(),
            List.of(),
            List.of(),
            null,
            null,
            null,
            null,
            null,
            null));
  }

  private SegmentFile file(Interval interval, int rows, Lineage lineage) {
    return Ticks.file("file" + files++, interval, interval, rows).with(lineage, null);
  }

  private static int segmentsFor(long rows) {
    return (int) LongMath.divide(rows, MAX_ROWS, RoundingMode.CEILING);
  }
}
