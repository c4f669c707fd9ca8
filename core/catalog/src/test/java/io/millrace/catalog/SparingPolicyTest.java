package io.millrace.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.LinkedHashMultiset;
import com.google.common.collect.Multiset;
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
import org.junit.jupiter.params.provider.ValueSource;

/** The policy, on a simulated live stream that publishes when a segment is full, and hourly. */
class SparingPolicyTest {
  private static final long STEP = 30_000;
  private static final long HOUR = Duration.ofHours(1).toMillis();
  private static final long DAY = 24 * HOUR;
  private static final int MAX_ROWS = 5_000_000;
  private static final int ROW_BYTES = 75;

  /** What a file of one row takes. */
  private static final int FILE_BYTES = 8_000;

  private static final Duration QUIET = Duration.ofMinutes(10);
  private static final Interval FIRST_HOUR = new Interval(0, HOUR);

  private final Catalog catalog = new Catalog("weir");
  private final Multiset<Interval> epoch = LinkedHashMultiset.create();
  private final Set<Interval> recent = new LinkedHashSet<>();
  private long files;
  private long rowsWritten;
  private long bytesLoaded;
  private int highestPartition;

  /** Late events are late by three hours on average. */
  @ParameterizedTest
  @CsvSource(
      textBlock =
          """
          # rows in 30 s, late events an hour, segments an hour at most
          10,     1.2, 4
          10,     120, 16
          30000,  120, 16
          150000, 1.2, 8
          150000, 120, 64
          600000, 120, 128
          """)
  void inHourSegmentsARowIsWrittenAndLoadedAboutOnce(int rows, double late, int segments) {
    Figures figures = simulate(HOUR, (rows > 100_000 ? 3 : 30) * DAY, rows, late);

    assertThat(figures.written).isLessThanOrEqualTo(1.5);
    assertThat(figures.loaded).isLessThanOrEqualTo(2);
    assertThat(figures.segments).isLessThanOrEqualTo(segments);
  }

  @ParameterizedTest
  @CsvSource({"10, 1.2, 3", "10, 120, 4", "30000, 1.2, 32"})
  void overAYearOfDaySegmentsARowIsWrittenAtMostTwice(int rows, double late, int segments) {
    Figures figures = simulate(DAY, 365 * DAY, rows, late);

    assertThat(figures.written).isLessThanOrEqualTo(2.1);
    assertThat(figures.segments).isLessThanOrEqualTo(segments);
  }

  @Test
  void anIntervalThatNeverGoesQuietStillHasFewSegments() {
    Figures figures = simulate(365 * DAY, 364 * DAY, 10, 1.2);

    assertThat(highestPartition).isLessThan(300);
    assertThat(figures.written).isLessThanOrEqualTo(6);
  }

  @ParameterizedTest
  @CsvSource({"20000, 3", "1000, 0"})
  void largeFilesOfTheSameTimesAreMergedIfTheirEventsRollUp(long events, int merged) {
    for (int n = 0; n < 3; n++) {
      commit(Ticks.append(file(FIRST_HOUR, 1_000, events, lineage(n))));
    }

    assertThat(due(FIRST_HOUR, DAY).stream().flatMap(due -> due.inputs().stream())).hasSize(merged);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anIntervalWithAnOpenSegmentDoesNotSettle(boolean seldom) {
    for (int n = 0; n < 20; n++) {
      commit(
          Ticks.append(
              file(FIRST_HOUR, 1, 1, seldom ? lineage(n) : Lineage.fresh(MAX_ROWS, true, n))));
    }
    assertThat(due(FIRST_HOUR, DAY)).hasSize(1);

    commit(new CatalogUpdate.Allot(List.of(new OpenSegment.Key(1, FIRST_HOUR, 0))));
    assertThat(due(FIRST_HOUR, DAY)).isEmpty();
  }

  /**
   * The times that a row was written, that a byte which stays was loaded, and segments an interval.
   */
  private record Figures(double written, double loaded, double segments) {}

  private Figures simulate(long width, long length, int rowsPerStep, double latePerHour) {
    Random random = new Random(1);
    long rows = 0;
    for (long now = 0; now < length; now += STEP) {
      Interval current = bucket(now, width);
      epoch.add(current, rowsPerStep);
      if (random.nextDouble() < latePerHour * STEP / HOUR) {
        epoch.add(bucket(Math.max(0, now - (long) (random.nextExponential() * 3 * HOUR)), width));
      }
      if (epoch.count(current) + rowsPerStep > MAX_ROWS || (now + STEP) % HOUR == 0) {
        rows += epoch.size();
        publish(now);
        compact(now);
      }
    }
    compact(length + DAY);

    List<Served> served = catalog.served();
    assertThat(served.stream().mapToLong(each -> each.file().rows()).sum()).isEqualTo(rows);
    Figures figures =
        new Figures(
            (double) rowsWritten / rows,
            (double) bytesLoaded / served.stream().mapToLong(each -> each.file().bytes()).sum(),
            (double) served.size() / catalog.timeline().spans(Interval.ETERNITY).size());
    System.out.printf(
        "%d h segments, %d rows in 30 s, %.1f late an hour: written %.2f, loaded %.2f, %.1f segments%n",
        width / HOUR, rowsPerStep, latePerHour, figures.written, figures.loaded, figures.segments);
    return figures;
  }

  private void publish(long now) {
    commit(
        new CatalogUpdate.Append(
            epoch.entrySet().stream()
                .map(
                    each -> file(each.getElement(), each.getCount(), each.getCount(), lineage(now)))
                .toList(),
            List.of()));
    recent.addAll(epoch.elementSet());
    epoch.clear();
  }

  /** Looking only at the intervals that may have something ahead of them keeps the test quick. */
  private void compact(long now) {
    for (Interval interval : recent) {
      for (Compaction due : due(interval, now)) {
        long rows = due.inputs().stream().mapToLong(each -> each.file().rows()).sum();
        int count = (int) LongMath.divide(rows, MAX_ROWS, RoundingMode.CEILING);
        List<SegmentFile> outputs =
            IntStream.range(0, count)
                .map(n -> (int) (rows * (n + 1) / count - rows * n / count))
                .mapToObj(size -> file(interval, size, size, due.lineage()))
                .toList();
        commit(
            new CatalogUpdate.Rewrite(
                List.of(new CatalogUpdate.Swap(interval, due.inputs(), outputs)), true));
      }
    }
    recent.removeIf(interval -> interval.end() < now - 2 * DAY);
  }

  private List<Compaction> due(Interval interval, long now) {
    return Compaction.due(catalog, interval, now, QUIET);
  }

  /** Historicals load all that a commit lists. */
  private void commit(CatalogUpdate update) {
    rowsWritten += update.uploads().stream().mapToLong(SegmentFile::rows).sum();
    for (Segment listed : catalog.commit(update, null, 0).orElseThrow().segments()) {
      bytesLoaded += listed.file().bytes();
      highestPartition = Math.max(highestPartition, listed.partition());
    }
  }

  private SegmentFile file(Interval interval, int rows, long events, Lineage lineage) {
    return new SegmentFile(
        "file" + files++,
        interval,
        interval,
        FILE_BYTES + (long) ROW_BYTES * rows,
        rows,
        events,
        List.of(),
        List.of(),
        null,
        lineage,
        null,
        null,
        null);
  }

  private static Lineage lineage(long now) {
    return new Lineage(MAX_ROWS, true, now, 0, 0, false, true);
  }

  private static Interval bucket(long time, long width) {
    return new Interval(time / width * width, time / width * width + width);
  }
}
