package io.millrace.catalog;

import static io.millrace.catalog.Ticks.append;
import static io.millrace.catalog.Ticks.file;
import static io.millrace.catalog.Ticks.served;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.columns.Interval;
import io.millrace.columns.Json;
import io.millrace.segment.Shard;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CatalogTest {
  private static final long DAY = Duration.ofDays(1).toMillis();

  private final Catalog catalog = new Catalog("weir");

  @Test
  void aCompactionIsNotUndoneOnceItsRowsHaveBeenMergedAgain() {
    Catalog merged = new Catalog("weir");
    merged.commit(Ticks.append(Ticks.file("first", 0, 10)), null, 0);
    for (boolean background : List.of(false, true)) {
      List<SegmentFile> output = List.of(Ticks.file("merged " + background, 0, 10));
      CatalogUpdate.Swap swap =
          new CatalogUpdate.Swap(new Interval(0, 10), merged.served(), output);
      merged.commit(new CatalogUpdate.Rewrite(List.of(swap), background), null, 0);
    }

    assertThatThrownBy(() -> merged.commit(new CatalogUpdate.Rollback(2L), null, 0))
        .hasMessageContaining("merged with others since");
  }

  @Test
  void aCompactionIsNotUndoneOnceSomeOfItsFileHasBeenMergedAgain() {
    commit(append(file("first", 0, 24)));
    for (Interval region : List.of(new Interval(0, 24), new Interval(0, 12))) {
      List<SegmentFile> output = List.of(file("merged " + region.end(), 0, region.end()));
      CatalogUpdate.Swap swap =
          new CatalogUpdate.Swap(region, catalog.timeline().served(region), output);
      commit(new CatalogUpdate.Rewrite(List.of(swap), region.end() == 12));
    }

    assertThatThrownBy(() -> commit(new CatalogUpdate.Rollback(2L)))
        .hasMessageContaining("merged with others since");
  }

  @Test
  void aReplacementKeepsWhatWasAppendedWhileItRan() {
    commit(append(file("old", 0, 24), file("meanwhile", 0, 24)));

    Manifest replacement =
        commit(
            new CatalogUpdate.Replace(
                List.of(file("new", 0, 12)), List.of("meanwhile"), List.of()));

    assertThat(replacement.segments()).extracting(Segment::corePartitions).containsExactly(2, 2);
    assertThat(served(catalog, 5)).containsExactlyInAnyOrder("new", "meanwhile");
    assertThat(served(catalog, 20)).containsExactlyInAnyOrder("old", "meanwhile");
  }

  @Test
  void aCompactionOfRowsThatHaveSinceBeenDroppedIsRefused() {
    commit(append(file("a", 0, 24), file("b", 0, 24)));
    CatalogUpdate merge =
        new CatalogUpdate.Rewrite(
            List.of(
                new CatalogUpdate.Swap(
                    new Interval(0, 24), catalog.served(), List.of(file("ab", 0, 24)))),
            true);
    commit(Ticks.drop(6, 7));

    assertThatThrownBy(() -> commit(merge))
        .hasMessageContaining("replaced while it was being compacted");
    assertThat(served(catalog, 5)).containsExactly("a", "b");
  }

  @Test
  void aJobThatReadItsOwnDatasourceHidesOnlyWhatItReadAndOnlyIfThatIsStillThere() {
    commit(append(file("read", 0, 24), file("unread", 0, 24)));
    CatalogUpdate reindex =
        new CatalogUpdate.Based(
            Ticks.replace(file("new", 0, 24)),
            new CommitPrecondition.Reread(List.of(new Interval(0, 24)), List.of("read")));

    commit(reindex);

    assertThat(served(catalog, 5)).containsExactlyInAnyOrder("new", "unread");
    assertThatThrownBy(() -> commit(reindex)).hasMessageContaining("replaced or dropped meanwhile");
  }

  @Test
  void aRollbackBringsBackTheOldIntervals() {
    commit(append(file("a", 0, 6), file("b", 6, 12)));
    commit(Ticks.replace(file("day", 0, 24)));

    commit(new CatalogUpdate.Rollback(null));

    assertThat(catalog.timeline().spans(Interval.ETERNITY))
        .filteredOn(Timeline.Span::hasFiles)
        .extracting(Timeline.Span::interval)
        .containsExactly(new Interval(0, 6), new Interval(6, 12));
  }

  @Test
  void aRollbackThatTheRulesHinderTellsTheWayBack() {
    commit(Ticks.replace(file("day", 0, 24)));
    commit(new CatalogUpdate.SetRules(List.of(new Rule("dropForever", null, null, null))));

    for (CatalogUpdate rollback :
        List.of(new CatalogUpdate.Rollback(null), new CatalogUpdate.Rollback(2L))) {
      assertThatThrownBy(() -> commit(rollback))
          .hasMessageEndingWith("set the rules to [], then roll back change 2");
    }
    commit(new CatalogUpdate.SetRules(List.of()));
    commit(new CatalogUpdate.Rollback(2L));

    assertThat(catalog.served()).extracting(Served::path).containsExactly("day");
  }

  @Test
  void aHiddenFileIsDeletedOnlyWhenItsTimeIsUpAndNothingListsIt() {
    commit(append(file("gone", 0, 12), file("half", 12, 24)));
    commit(Ticks.drop(0, 18));
    CatalogUpdate tidy = new CatalogUpdate.Tidy(7 * DAY, 1);

    assertThat(catalog.commit(tidy, null, 6 * DAY)).isEmpty();
    Manifest expiry = catalog.commit(tidy, null, 8 * DAY).orElseThrow();

    assertThat(expiry.deleted()).containsExactly("gone");
    assertThat(catalog.timeline().segments())
        .filteredOn(Segment::isTombstone)
        .extracting(Segment::interval)
        .containsExactly(new Interval(12, 18));
    assertThatThrownBy(() -> commit(new CatalogUpdate.Rollback(null)))
        .hasMessageContaining("no change that can be undone");
  }

  @Test
  void droppedSegmentsComeBackByIdOrIntervalUntilTheyAreKilled() {
    List<Segment> listed =
        commit(append(file("a", 0, 1), file("b", 1, 2), file("c", 2, 3))).segments();
    commit(new CatalogUpdate.Drop(new CatalogUpdate.Choice(Interval.ETERNITY, List.of(), true)));

    commit(
        new CatalogUpdate.Restore(
            new CatalogUpdate.Choice(Interval.ETERNITY, List.of(listed.get(0).id("weir")), true)));
    assertThat(commit(new CatalogUpdate.Kill(new Interval(0, 2))).deleted()).containsExactly("b");
    commit(
        new CatalogUpdate.Restore(new CatalogUpdate.Choice(new Interval(0, 3), List.of(), true)));

    assertThat(catalog.served()).extracting(Served::path).containsExactly("a", "c");
  }

  @Test
  void anAppendToAnAdoptedVersionListsItAgainAndItsFileIsNeverDeleted() {
    ObjectNode loadSpec =
        JsonNodeFactory.instance.objectNode().put("type", "local").put("path", "/druid/0/index");
    String version = "2030-01-01T00:00:00.000Z_S";
    Segment theirs =
        new SegmentPayload(
                "weir",
                new Interval(0, 24).toString(),
                version,
                loadSpec,
                "a,b",
                "",
                Shard.numbered(3, 0),
                9,
                1,
                null,
                null)
            .adopted("theirs");
    commit(
        new CatalogUpdate.Adopt(
            List.of(theirs), List.of(new Positions("gauges", null, Map.of(0, 7L))), 1));

    assertThat(commit(append(file("ours", 0, 24))).segments())
        .allMatch(
            segment -> segment.version().compareTo(version) > 0 && segment.corePartitions() == 1)
        .extracting(segment -> segment.file().path())
        .containsExactly("theirs", "ours");
    commit(Ticks.drop(0, 24));
    assertThat(commit(new CatalogUpdate.Kill(Interval.ETERNITY)).deleted()).containsExactly("ours");
    assertThat(catalog.offsets("gauges", "any id")).containsExactly(Map.entry(0, 7L));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      [{'type':'loadByPeriod','period':'P2D'},{'type':'dropForever'}]                         | 3 4 5 6
      [{'type':'loadByPeriod','period':'P2D','includeFuture':false},{'type':'dropForever'}]   | 3 4 5
      [{'type':'dropBeforeByPeriod','period':'P2D'}]                                          | 3 4 5 6
      [{'type':'dropByPeriod','period':'P2D'}]                                                | 0 1 2 3
      [{'type':'dropByInterval','interval':'1970-01-02T12:00/1970-01-05'}]                    | 0 1 4 5 6
      [{'type':'loadByInterval','interval':'1970-01-02T12:00/1970-01-04'},{'type':'dropForever'}] | 1 2
      [{'type':'loadForever','tieredReplicants':{'hot':2}},{'type':'dropForever'}]            | 0 1 2 3 4 5 6
      """)
  void theFirstRuleThatAppliesDecides(String rules, String daysKept) {
    commit(
        append(
            IntStream.range(0, 7)
                .mapToObj(day -> file("" + day, day * DAY, (day + 1) * DAY))
                .toArray(SegmentFile[]::new)));

    catalog.commit(
        new CatalogUpdate.SetRules(
            List.of(Json.read(rules.replace('\'', '"').getBytes(UTF_8), Rule[].class))),
        null,
        5 * DAY + DAY / 2);

    assertThat(catalog.served()).extracting(Served::path).containsExactly(daysKept.split(" "));
  }

  private Manifest commit(CatalogUpdate edit) {
    return catalog.commit(edit, null, 1).orElseThrow();
  }
}
