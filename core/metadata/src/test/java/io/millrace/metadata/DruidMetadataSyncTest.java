package io.millrace.metadata;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.catalog.Segment;
import io.millrace.catalog.SegmentFile;
import io.millrace.columns.Interval;
import io.millrace.storage.LocalStorage;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DruidMetadataSyncTest {
  private static final Segment OLD = segment(1, 0, 0);
  private static final Segment ONE = segment(2, 0, 2);
  private static final Segment TWO = segment(2, 1, 2);

  @AutoClose private final EmbeddedDruid druid = new EmbeddedDruid();
  @TempDir Path folder;
  private Set<String> withheld = Set.of();

  DruidMetadataSyncTest() throws SQLException {}

  @Test
  void aReplacedSegmentGoesOnlyWhenEveryCorePartitionOverItIsLoaded() throws Exception {
    sync(Set.of(), OLD);
    sync(Set.of(), ONE, TWO);

    assertThat(sync(Set.of(id(OLD), id(ONE)), ONE, TWO).replaced()).containsOnlyKeys(id(OLD));
    assertThat(druid.rows()).containsExactlyInAnyOrder(id(OLD), id(ONE), id(TWO));
    assertThat(sync(Set.of(id(ONE), id(TWO)), ONE, TWO).replaced()).isEmpty();
    assertThat(druid.rows()).containsExactlyInAnyOrder(id(ONE), id(TWO));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
      tasks           | 'index_1', 'weir', true | task index_1 has not ended
      pendingSegments | 'p', 'weir', '2099'     | pending segment p
      """)
  void newSegmentsWaitForDruidsOwnIngestion(String table, String row, String complaint)
      throws Exception {
    druid.execute("INSERT INTO druid_%s VALUES (%s)".formatted(table, row));
    assertThat(sync(Set.of(), OLD).complaint()).contains(complaint);
    assertThat(druid.rows()).isEmpty();
    assertThat(sync(Set.of()).contested()).as("with nothing to add").isTrue();

    druid.execute("DROP TABLE druid_" + table);
    assertThat(sync(Set.of()).contested()).isFalse();

    assertThat(sync(Set.of(), OLD).current()).isTrue();
    assertThat(druid.rows()).containsExactly(id(OLD));
  }

  @Test
  void aForeignSegmentStopsPublishingUntilItIsUnusedAndIsNeverDeleted() throws Exception {
    druid.insert("foreign", Interval.iso(0), 0, 1);
    assertThat(sync(Set.of(), OLD).complaint())
        .contains("something else wrote the segment foreign");
    assertThat(sync(Set.of(), OLD).contested()).isTrue();
    assertThat(druid.rows()).containsExactly("foreign");

    druid.execute("UPDATE druid_segments SET used = false");

    assertThat(sync(Set.of(), OLD).current()).isTrue();
    assertThat(druid.rows()).containsExactlyInAnyOrder("foreign", id(OLD));
  }

  @Test
  void aSegmentThatDruidMarkedUnusedIsReportedAndGoesOnceItIsUnlisted() throws Exception {
    sync(Set.of(), OLD);
    druid.execute("UPDATE druid_segments SET used = false");

    assertThat(sync(Set.of(), OLD).complaint()).contains("Druid has marked " + id(OLD) + " unused");
    assertThat(sync(Set.of(), OLD).unused()).containsExactly(id(OLD));
    assertThat(sync(Set.of()).complaint()).isNull();
    assertThat(druid.rows()).isEmpty();
  }

  @Test
  void aWithheldVersionWaitsWithoutComplaintButOnlyWhileDruidLacksIt() throws Exception {
    withheld = Set.of(OLD.version());
    assertThat(sync(Set.of(), OLD))
        .isEqualTo(new DruidMetadataSync.Outcome(false, null, Map.of(), Set.of(), false));
    assertThat(druid.rows()).isEmpty();

    assertThat(sync(Set.of(), ONE, TWO).current()).isTrue();
    withheld = Set.of(ONE.version());
    assertThat(sync(Set.of(), ONE, TWO).current()).isTrue();
  }

  @Test
  void noPartitionPastDruidsLimitIsEverWritten() throws Exception {
    Segment last = segment(1, 32_767, 0);

    assertThat(sync(Set.of(), last, segment(1, 32_768, 0)).complaint())
        .contains("wait for compaction");
    assertThat(druid.rows()).containsExactly(id(last));
  }

  private DruidMetadataSync.Outcome sync(Set<String> loaded, Segment... listed) throws IOException {
    return new DruidMetadataSync(
            druid.store, new LocalStorage(folder), InstantSource.fixed(Instant.EPOCH))
        .sync(
            new DruidMetadataSync.View("weir", 1, List.of(listed), null, Set.of()),
            loaded,
            withheld);
  }

  private static String id(Segment segment) {
    return segment.id("weir");
  }

  private static Segment segment(long version, int partition, int corePartitions) {
    Interval day = EmbeddedDruid.DAY;
    SegmentFile file =
        new SegmentFile(
            "weir/index.zip",
            day,
            day,
            1,
            1,
            1,
            List.of(),
            List.of(),
            null,
            null,
            null,
            null,
            null);
    return new Segment(day, Interval.iso(version), partition, corePartitions, file);
  }
}
