package io.millrace.system.jobs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.catalog.SegmentFile;
import io.millrace.fleet.ledger.Ledger;
import io.millrace.fleet.protocol.Counter;
import io.millrace.fleet.protocol.PipelineState;
import io.millrace.fleet.protocol.Topic;
import io.millrace.system.fixtures.FleetFixture;
import io.millrace.system.fixtures.Gauges;
import io.millrace.system.fixtures.Published;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JobTest extends FleetFixture {

  @BeforeEach
  void start() {
    fleet.set("file-roots", folder.resolve("allowed").toString());
    fleet.startAll();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void appendsAddAndAReplacementHidesOnlyTheHoursThatItWrites(boolean rollup) throws IOException {
    run(Gauges.events(0, 100), rollup, true, "");
    run(Gauges.events(100, 200), rollup, true, "");
    fleet.published("gauges").assertHolds(LongStream.range(0, 200));

    assertThat(run(Gauges.events(1, 4), rollup, false, "").job().status()).isEqualTo("SUCCESS");

    fleet
        .published("gauges")
        .assertHolds(LongStream.range(0, 200).filter(id -> id % 7 == 0 || id < 4));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "'hashed','partitionDimensions':['site']",
        "'single_dim','partitionDimension':'site'",
        "'range','partitionDimensions':['site']"
      })
  void aPartitionedJobRollsUpPerfectlyIntoShards(String partitioning) throws IOException {
    run(
        Gauges.events(0, 60_000),
        true,
        false,
        "'partitionsSpec':{'targetRowsPerSegment':4000,'type':" + partitioning + "}");

    Published published = fleet.published("gauges");
    published.assertHolds(LongStream.range(0, 60_000));
    assertThat(published.files().stream().mapToInt(SegmentFile::rows).sum())
        .isEqualTo(published.totals().size());
    assertThat(published.files())
        .filteredOn(file -> file.interval().start() == Gauges.START)
        .extracting(file -> file.shard().ordinal())
        .containsExactly(0, 1, 2);
  }

  @Test
  void aDatasourceCanBeCombinedWithAFileIntoItself() throws IOException {
    run(Gauges.events(0, 100), false, false, "");
    Path more = Files.write(folder.resolve("more.json"), Gauges.events(100, 200));
    String both =
        "'firehose':{'type':'combining','delegates':[{'type':'ingestSegment','dataSource':'gauges','interval':'2024/2026'},{'type':'local','files':['%s']}]}"
            .formatted(more);

    assertThat(
            fleet
                .run(Gauges.spec("index", "gauges", false, both, ""))
                .counts()
                .get(Counter.ROWS_HIDDEN))
        .isEqualTo(100);
    fleet.published("gauges").assertHolds(LongStream.range(0, 200));
  }

  @Test
  void segmentsAreSplitAtMaxRows() throws IOException {
    List<String> oneHour =
        LongStream.range(0, 3_000)
            .filter(id -> id % 7 != 0)
            .limit(2_500)
            .mapToObj(Gauges::event)
            .toList();

    run(oneHour, false, false, "'partitionsSpec':{'type':'dynamic','maxRowsPerSegment':1000}");

    assertThat(fleet.published("gauges").files())
        .extracting(SegmentFile::rows)
        .containsExactlyInAnyOrder(1_000, 1_000, 500);
  }

  @Test
  void aFailedJobPublishesNothingAndLeavesNoFiles() throws IOException {
    run(Gauges.events(0, 10), true, false, "");
    List<String> lines = new ArrayList<>(Gauges.events(10, 5_000));
    lines.addAll(List.of("broken", "broken too"));

    PipelineState failed = run(lines, true, false, "'maxParseExceptions':1");

    assertThat(failed.job().failure()).contains("there were 2", ":4991");
    assertThat(Ledger.of(List.of(failed)))
        .extracting(Ledger::discarded, Ledger::lost, Ledger::inFlight)
        .containsExactly(4_990L, 0L, 0L);
    Published published = fleet.published("gauges");
    published.assertHolds(LongStream.range(0, 10));
    assertThat(fleet.client().ledger("gauges").orElseThrow().read()).isEqualTo(10);
    try (Stream<Path> files = Files.walk(fleet.deepStorage())) {
      assertThat(files.filter(file -> file.endsWith("index.zip"))).hasSameSizeAs(published.files());
    }
  }

  @Test
  void inputInWhichNothingParsesFailsTheJob() throws IOException {
    assertThat(run(List.of("{\"time\":1}"), true, false, "").job().failure())
        .contains("no timestamp in \"ts\"");
  }

  @Test
  void aRowLargerThanKafkasDefaultRecordIsStoredAndAnOversizedOneIsKept() throws IOException {
    String large = Gauges.event(1).replace(Gauges.site(1), "x".repeat(3 << 20));
    String oversized = Gauges.event(2).replace(Gauges.site(2), "y".repeat(5 << 20));

    Ledger ledger =
        Ledger.of(List.of(run(List.of(large, oversized, Gauges.event(3)), true, false, "")));

    assertThat(ledger).extracting(Ledger::stored, Ledger::rejected).containsExactly(2L, 1L);
    assertThat(fleet.read(Topic.REJECTS, 11).stream().mapToInt(part -> part.value().length).sum())
        .isEqualTo(oversized.length());
  }

  @Test
  void aDatasourceGoesOnFromItsManifestsOnAFreshCluster() throws IOException {
    run(Gauges.events(0, 100), false, true, "");
    fleet.set("name", "fresh" + System.nanoTime());
    fleet.startAll();

    run(Gauges.events(100, 200), false, true, "");

    fleet.published("gauges").assertHolds(LongStream.range(0, 200));
  }

  @Test
  void theApiCannotReadOutsideItsRootsEvenThroughALink() throws IOException {
    Path secret = Files.write(folder.resolve("secret.json"), Gauges.events(0, 1));
    Path link =
        Files.createSymbolicLink(
            Files.createDirectory(folder.resolve("allowed")).resolve("link.json"), secret);

    assertThatThrownBy(
            () ->
                fleet.submitOverApi(
                    Gauges.batchSpec(
                        "gauges", link.resolveSibling("../secret.json"), true, true, "")))
        .hasMessageContaining("outside the folders");
    assertThatThrownBy(() -> fleet.submitOverApi(Gauges.batchSpec("gauges", link, true, true, "")))
        .hasMessageContaining("outside the folders");
  }

  private PipelineState run(List<String> lines, boolean rollup, boolean append, String tuning)
      throws IOException {
    Path file = Files.write(Files.createTempFile(folder, "events", ".json"), lines);
    return fleet.run(Gauges.batchSpec("gauges", file, rollup, append, tuning));
  }
}
