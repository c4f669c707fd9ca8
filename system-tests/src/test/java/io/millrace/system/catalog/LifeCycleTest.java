package io.millrace.system.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import com.google.common.collect.Multimaps;
import com.google.common.math.IntMath;
import io.millrace.catalog.Catalog;
import io.millrace.catalog.CatalogUpdate;
import io.millrace.catalog.Compaction;
import io.millrace.catalog.SegmentFile;
import io.millrace.catalog.Verification;
import io.millrace.columns.Interval;
import io.millrace.fleet.ledger.Ledger;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.protocol.PipelineState;
import io.millrace.storage.DeepStorage;
import io.millrace.system.fixtures.Checkout;
import io.millrace.system.fixtures.Gauges;
import io.millrace.system.fixtures.InProcessFleet;
import io.millrace.system.fixtures.Published;
import java.io.IOException;
import java.math.RoundingMode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What becomes of segments after they are published. */
class LifeCycleTest {
  private static final Map<String, String> QUICK =
      Map.of("upkeep.settle-after", "PT1S", "upkeep.keep-compacted", "PT1S");

  @TempDir private Path folder;

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aDayOutOfOrderEndsInAsFewSegmentsAsItsRowsNeed(boolean rollup) throws IOException {
    try (InProcessFleet fleet = new InProcessFleet(folder, QUICK)) {
      fleet.startAll();
      String topic = fleet.newTopic(2);
      fleet.submitStream(
          Gauges.streamSpec(
              "weir", topic, InProcessFleet.servers(), rollup, "'maxRowsPerSegment':200"));
      // A few minutes of every hour, in which many events share their minute and site.
      List<Long> ids =
          LongStream.range(0, 7_200)
              .map(n -> n % 24 * 360_000 + n / 24 % 100 + n / 2_400 * 997)
              .boxed()
              .collect(Collectors.toList());
      Collections.shuffle(ids, new Random(1));

      long sent = 0;
      for (List<Long> some : Lists.partition(ids, 1_800)) {
        Gauges.produce(InProcessFleet.servers(), topic, Lists.transform(some, Gauges::event));
        sent += some.size();
        fleet.awaitPublished("weir", sent);
      }

      Checkout.eventually("every merge, and the deletion of its inputs")
          .until(
              () -> {
                Catalog catalog = fleet.catalog("weir");
                return Compaction.due(catalog, Interval.ETERNITY, Long.MAX_VALUE, Duration.ZERO)
                        .isEmpty()
                    && SegmentFile.stored(fleet.fleet().storage(), "weir").size()
                        == catalog.served().size();
              });
      Published published = fleet.published("weir");
      published.assertHolds(ids.stream().mapToLong(Long::longValue).sorted());
      assertThat(published.files().stream().mapToInt(SegmentFile::rows).sum())
          .isEqualTo(rollup ? published.totals().size() : ids.size());
      Multimaps.index(published.files(), SegmentFile::interval)
          .asMap()
          .values()
          .forEach(
              hour ->
                  assertThat(hour)
                      .hasSize(
                          IntMath.divide(
                              hour.stream().mapToInt(SegmentFile::rows).sum(),
                              200,
                              RoundingMode.CEILING)));
      assertThat(fleet.client().ledger("weir").orElseThrow().stored()).isEqualTo(ids.size());
    }
  }

  @Test
  void aReplacementSaysWhatItHidAndCanBeRolledBackAroundLaterAppends() throws IOException {
    try (InProcessFleet fleet = new InProcessFleet(folder)) {
      fleet.startAll();
      fleet.run(job(0, 700, false).replace("\"hour\"", "\"day\""));

      // Event 1 is in the first hour of a day that one segment holds, as are all but the late ones.
      Ledger replacing = Ledger.of(List.of(fleet.run(job(1, 2, false))));
      fleet.run(job(701, 703, true));
      fleet
          .published("weir")
          .assertHolds(
              LongStream.range(0, 703).filter(id -> id < 700 ? id % 7 == 0 || id == 1 : id > 700));
      PipelineState rollback = fleet.edit("weir", new CatalogUpdate.Rollback(null));

      assertThat(replacing.effect())
          .isEqualTo("wrote 1 row in 1 segment, and hid 600 rows in 1 segment");
      assertThat(rollback.job().failure()).isNull();
      fleet.published("weir").assertHolds(LongStream.range(0, 703).filter(id -> id != 700));
      assertThat(fleet.edit("weir", new CatalogUpdate.Rollback(null)).job().failure())
          .contains("replaced nothing");
    }
  }

  @Test
  void aCompactionThatWouldFillTheDiskFailsAndChangesNothing() throws IOException {
    long nearlyAll = (folder.toFile().getUsableSpace() >> 20) - 512;
    try (InProcessFleet fleet =
        new InProcessFleet(folder, Map.of("min-free-disk-mib", String.valueOf(nearlyAll)))) {
      fleet.startAll();
      fleet.run(job(0, 100, false));

      assertThat(compact(fleet, "")).contains("no room");
      fleet.published("weir").assertHolds(LongStream.range(0, 100));
    }
  }

  @Test
  void aCompactionTaskWaitsForStorageButNotForASegmentThatIsDamagedOrMissing() throws IOException {
    try (InProcessFleet fleet = new InProcessFleet(folder)) {
      fleet.startAll();
      fleet.run(job(0, 100, false));
      Path segment = fleet.deepStorage().resolve(fleet.published("weir").files().get(0).path());
      Path whole = Files.move(segment, folder.resolve("whole.zip"));

      assertThat(compact(fleet, "")).contains("does not exist");
      Files.write(segment, Arrays.copyOf(Files.readAllBytes(whole), 200));
      assertThat(compact(fleet, "")).isNotBlank();

      // A link to itself is there, but cannot be opened.
      Files.delete(segment);
      Files.createSymbolicLink(segment, segment);
      PipelineId task = startCompaction(fleet, "");
      fleet.awaitProblem("task " + task.job());
      Files.move(whole, segment, StandardCopyOption.ATOMIC_MOVE);

      assertThat(fleet.finish(task).job().failure()).isNull();
      fleet.published("weir").assertHolds(LongStream.range(0, 100));
      fleet.awaitProblem(task.job() + " of weir: resolved");
    }
  }

  @Test
  void aCompactionTaskCanCoarsenTimeButNotPastItsSegment() throws IOException {
    try (InProcessFleet fleet = new InProcessFleet(folder)) {
      fleet.startAll();
      // The same site, ten minutes apart, and then once more in the next hour.
      List<String> events =
          LongStream.of(1, 1 + 60 * 997, 1 + 400 * 997).mapToObj(Gauges::event).toList();
      fleet.run(
          Gauges.batchSpec(
              "weir", Files.write(folder.resolve("events.json"), events), true, false, ""));

      assertThat(compact(fleet, "'queryGranularity':'day'")).contains("coarser than the segment");
      assertThat(compact(fleet, "'queryGranularity':'day','segmentGranularity':'day'")).isNull();

      assertThat(fleet.published("weir").totals())
          .containsOnlyKeys(Gauges.START + " site31")
          .allSatisfy((key, totals) -> assertThat(totals.count()).isEqualTo(3));
    }
  }

  @Test
  void dropExistingEmptiesWhatTheJobDoesNotWrite() throws IOException {
    try (InProcessFleet fleet = new InProcessFleet(folder)) {
      fleet.startAll();
      fleet.run(job(0, 100, false));

      fleet.run(
          job(1, 3, false)
              .replace("\"appendToExisting\"", "\"dropExisting\":true,\"appendToExisting\"")
              .replace("\"rollup\"", "\"intervals\":[\"2024-12-31/2025-01-02\"],\"rollup\""));

      fleet.published("weir").assertHolds(LongStream.of(1, 2));
    }
  }

  @Test
  void theSweepDeletesOnlyOldUploadsThatNothingRefersTo() throws IOException {
    try (InProcessFleet fleet = new InProcessFleet(folder, Map.of("upkeep.orphan-age", "PT4S"))) {
      fleet.startAll();
      fleet.run(job(0, 100, false));
      fleet.run(job(0, 50, false));
      DeepStorage storage = fleet.fleet().storage();
      String orphan =
          fleet
              .published("weir")
              .files()
              .get(0)
              .path()
              .replaceFirst("[^/]+/index", UUID.randomUUID() + "/index");
      String druids =
          "weir/2025-01-01T00:00:00.000Z_2025-01-02T00:00:00.000Z/2025-02-01T00:00:00.000Z/0/index.zip";
      for (String path : List.of(orphan, druids)) {
        storage.write(path, out -> 0);
      }
      assertThat(Verification.of("weir", storage).orphans()).containsExactly(orphan);

      Checkout.eventually("the sweep")
          .until(() -> Files.notExists(fleet.deepStorage().resolve(orphan)));

      assertThat(fleet.deepStorage().resolve(druids)).exists();
      assertThat(Verification.of("weir", storage).faults()).isEmpty();
      Files.delete(fleet.deepStorage().resolve(fleet.published("weir").files().get(0).path()));
      assertThat(Verification.of("weir", storage).faults())
          .singleElement()
          .asString()
          .endsWith("is missing");
    }
  }

  /** Returns why it failed, if it did. */
  private static String compact(InProcessFleet fleet, String granularity) {
    return fleet.finish(startCompaction(fleet, granularity)).job().failure();
  }

  private static PipelineId startCompaction(InProcessFleet fleet, String granularity) {
    String task =
        "{'type':'compact','dataSource':'weir','interval':'2024/2026','granularitySpec':{%s}}"
            .formatted(granularity);
    return fleet.fleet().submitters().forOperator().task(task.replace('\'', '"')).id();
  }

  private String job(long from, long to, boolean append) throws IOException {
    return Gauges.batchSpec(
        "weir",
        Files.write(Files.createTempFile(folder, "events", ".json"), Gauges.events(from, to)),
        false,
        append,
        "");
  }
}
