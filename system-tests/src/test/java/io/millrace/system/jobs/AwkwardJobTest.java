package io.millrace.system.jobs;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.catalog.SegmentFile;
import io.millrace.fleet.ledger.Ledger;
import io.millrace.fleet.protocol.PipelineState;
import io.millrace.ingest.Findings;
import io.millrace.system.fixtures.FleetFixture;
import io.millrace.system.fixtures.Gauges;
import io.millrace.system.fixtures.Published;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongUnaryOperator;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Jobs whose input takes a way of its own through the fleet. */
class AwkwardJobTest extends FleetFixture {
  private static final long IDS_PER_HOUR = Duration.ofHours(1).toMillis() / 10;

  @BeforeEach
  void start() {
    fleet.startAll();
  }

  @Test
  void smallFilesTravelTogetherAndARejectNamesItsOwn() throws IOException {
    Path input = Files.createDirectory(folder.resolve("input"));
    for (int file = 0; file < 300; file++) {
      List<String> lines = new ArrayList<>(Gauges.events(10 * file, 10 * file + 10));
      if (file == 217) {
        lines.add(4, "broken");
      }
      Files.write(input.resolve(file + ".json"), lines);
    }
    String source = "'inputSource':{'type':'local','baseDir':'%s','filter':'*'}".formatted(input);

    PipelineState job = fleet.run(Gauges.spec("index_parallel", "gauges", false, source, ""));

    assertThat(Ledger.of(List.of(job)))
        .extracting(Ledger::stored, Ledger::rejected, Ledger::lost)
        .containsExactly(3_000L, 1L, 0L);
    assertThat(job.findings().firstRejects())
        .extracting(Findings.Reject::origin)
        .singleElement()
        .asString()
        .endsWith("217.json:5");
    fleet.published("gauges").assertHolds(LongStream.range(0, 3_000));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void eventsScatteredOverManyHoursMakeOneSegmentOfEach(boolean rollup) throws IOException {
    // Forty hours, a week apart, in several chunks.
    LongUnaryOperator id = n -> 7 * (n % 40 * 24 * IDS_PER_HOUR + n / 40) + 1;
    Path file =
        Files.write(
            folder.resolve("events.json"),
            LongStream.range(0, 40_000).map(id).mapToObj(Gauges::event).toList());

    PipelineState job = fleet.run(Gauges.batchSpec("gauges", file, rollup, false, ""));

    assertThat(Ledger.of(List.of(job)))
        .extracting(Ledger::stored, Ledger::lost)
        .containsExactly(40_000L, 0L);
    Published published = fleet.published("gauges");
    published.assertHolds(LongStream.range(0, 40_000).map(id).sorted());
    assertThat(published.files())
        .extracting(SegmentFile::interval)
        .doesNotHaveDuplicates()
        .hasSize(40)
        .allMatch(hour -> hour.end() - hour.start() == Duration.ofHours(1).toMillis());
    assertThat(published.ids()).hasSize(rollup ? 0 : 40_000);
  }
}
