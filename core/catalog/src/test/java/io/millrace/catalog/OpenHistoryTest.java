package io.millrace.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.Lists;
import com.google.common.collect.SetMultimap;
import com.google.common.collect.Sets;
import io.millrace.columns.Interval;
import io.millrace.columns.Json;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.IntSummaryStatistics;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;

/** Random histories of open segments among every other change, as a Broker sees them. */
class OpenHistoryTest {
  private static final int TICKS = 24;
  private static final Interval ALL = new Interval(0, TICKS);

  private Random random;
  private Catalog catalog;
  private SimulatedDruid druid;
  private List<Manifest> commits;

  /** By the path of a file or an open segment. */
  private SetMultimap<String, Row> contents;

  /** The rows that no change has hidden, and that no rollback can take away. */
  private Set<Row> kept;

  private Set<Row> seen;
  private Set<OpenSegment.Key> loaded;
  private long epoch;
  private int names;

  private record Row(int number, int tick) {}

  @Property(seed = "1", tries = 200, shrinking = ShrinkingMode.OFF)
  void noRowIsEverMissingOrDouble(@ForAll long seed) {
    random = new Random(seed);
    catalog = new Catalog("weir");
    druid = new SimulatedDruid();
    commits = new ArrayList<>();
    contents = LinkedHashMultimap.create();
    kept = new HashSet<>();
    seen = new HashSet<>();
    loaded = new LinkedHashSet<>();
    epoch = 1;
    names = 0;
    if (random.nextInt(3) == 0) {
      adopt();
    }
    for (int step = 0; step < 30; step++) {
      change();
      assertThat(expected()).doesNotHaveDuplicates().containsAll(kept);
      reload();
      if (random.nextInt(8) == 0) {
        catchUp();
      } else {
        moveDruid();
      }
    }
    while (!unpublished().isEmpty()) {
      publish();
    }
    catchUp();
    assertThat(catalog.open().all()).isEmpty();
  }

  private void change() {
    Interval region = region();
    switch (random.nextInt(16)) {
      case 0, 1, 2, 3 -> allot(region, region());
      case 4, 5, 6 -> publish();
      case 7 -> epoch++;
      case 8 -> commit(Ticks.append(file(region, keep(rows(region)))));
      case 9 -> hide(region, Ticks.replace(file(region, rows(region)), file(region, rows(region))));
      case 10 -> hide(region, Ticks.drop(region.start(), region.end()));
      case 11, 12 -> compact(region);
      case 13, 14 -> rollBack();
      default -> tidy();
    }
    for (OpenSegment open : unpublished()) {
      if (random.nextBoolean()) {
        contents.putAll(SimulatedDruid.path(open.key()), keep(rows(open.key().interval())));
      }
    }
  }

  private void adopt() {
    List<Segment> segments = new ArrayList<>();
    for (Interval region : ImmutableSet.of(region(), region())) {
      SegmentFile file = Ticks.file("file" + names++, region.start(), region.end());
      contents.putAll(file.path(), rows(region));
      segments.add(new Segment(region, Interval.iso(names), 0, Segment.CLOSED, file));
    }
    commit(new CatalogUpdate.Adopt(segments, List.of(), 0));
    kept.addAll(expected());
    catchUp();
  }

  private void allot(Interval... regions) {
    commit(
        new CatalogUpdate.Allot(
            Stream.of(regions).map(region -> new OpenSegment.Key(epoch, region, 0)).toList()));
  }

  /** Each segment of the oldest epoch becomes one file, or two, or none. */
  private void publish() {
    long oldest = unpublished().stream().mapToLong(open -> open.key().epoch()).min().orElse(epoch);
    epoch = Math.max(epoch, oldest + 1);
    List<SegmentFile> files = new ArrayList<>();
    List<CatalogUpdate.Filled> filled = new ArrayList<>();
    Set<Long> stillOpen = new HashSet<>();
    for (OpenSegment open : unpublished()) {
      OpenSegment.Key key = open.key();
      List<Row> rows = List.copyOf(contents.get(SimulatedDruid.path(key)));
      if (key.epoch() > oldest) {
        stillOpen.add(key.epoch());
      } else if (rows.isEmpty() || random.nextInt(8) == 0) {
        rows.forEach(kept::remove);
      } else {
        List<SegmentFile> own =
            Lists.partition(rows, random.nextInt(4) == 0 ? (rows.size() + 1) / 2 : rows.size())
                .stream()
                .map(some -> file(key.interval(), some))
                .toList();
        files.addAll(own);
        filled.add(new CatalogUpdate.Filled(key, Lists.transform(own, SegmentFile::path)));
      }
    }
    if (random.nextInt(4) == 0) {
      Interval region = region();
      files.add(file(region, keep(rows(region))));
    }
    commit(
        new CatalogUpdate.Streamed(
            new CatalogUpdate.Append(files, List.of()), List.of(), List.of(), filled, stillOpen));
  }

  /** The rows of an open segment stay, as do any that are appended later. */
  private void hide(Interval region, CatalogUpdate update) {
    catalog.timeline().served(region).stream().flatMap(this::rowsOf).forEach(kept::remove);
    commit(update);
  }

  private void compact(Interval region) {
    List<Served> inputs =
        catalog.timeline().served(region).stream().filter(each -> random.nextInt(4) > 0).toList();
    List<Row> rows = inputs.stream().flatMap(this::rowsOf).toList();
    if (!rows.isEmpty()) {
      commit(
          new CatalogUpdate.Rewrite(
              List.of(new CatalogUpdate.Swap(region, inputs, List.of(file(region, rows)))),
              random.nextBoolean()));
    }
  }

  /** A writer tidies only when Druid has kept up. */
  private void tidy() {
    catchUp();
    commit(new CatalogUpdate.Tidy(0, 0));
  }

  private void rollBack() {
    try {
      commit(new CatalogUpdate.Rollback(null));
    } catch (RefusedUpdateException e) {
      assertThat(catalog.number()).isEqualTo(commits.size());
    }
  }

  /** The Broker is asked after each thing that may happen. */
  private void moveDruid() {
    for (int turn = random.nextInt(6); turn > 0; turn--) {
      switch (random.nextInt(6)) {
        case 0 ->
            druid.follow(commits, commits.size() - random.nextInt(Math.min(2, commits.size()) + 1));
        case 1 -> druid.sync(catalog);
        case 2, 3 -> druid.load(segment -> random.nextBoolean());
        case 4 -> look();
        default -> handOff();
      }
      ask();
    }
  }

  private void catchUp() {
    druid.follow(commits, commits.size());
    ask();
    druid.sync(catalog);
    druid.load(segment -> true);
    assertThat(ask()).containsExactlyInAnyOrderElementsOf(expected());
    look();
    handOff();
    assertThat(catalog.open().all()).noneMatch(OpenSegment::isPublished);
    druid.follow(commits, commits.size());
    druid.sync(catalog);
    assertThat(ask()).containsExactlyInAnyOrderElementsOf(expected());
    assertSame(druid.followed());
  }

  private void look() {
    catalog.open().all().stream()
        .filter(
            open ->
                open.isPublished()
                    && druid.hasLoaded(open.key().interval(), catalog.awaitedBy(open)))
        .forEach(open -> loaded.add(open.key()));
  }

  private void handOff() {
    commit(new CatalogUpdate.HandOff(List.copyOf(loaded)));
  }

  /** No row is there twice, and none that has been there goes unless a change hides it. */
  private List<Row> ask() {
    IntFunction<List<Segment>> broker = druid.broker();
    List<Row> rows = new ArrayList<>();
    for (int tick = 0; tick < TICKS; tick++) {
      for (Segment segment : broker.apply(tick)) {
        int at = tick;
        List<Row> shown =
            contents.get(segment.file().path()).stream().filter(row -> row.tick == at).toList();
        rows.addAll(shown);
        if (!seen.containsAll(shown) && versionsOver(segment, tick) < 2) {
          seen.addAll(shown);
        }
      }
    }
    assertThat(rows).doesNotHaveDuplicates();
    assertThat(Sets.difference(Sets.intersection(seen, kept), Set.copyOf(rows)))
        .as("missing")
        .isEmpty();
    return rows;
  }

  /**
   * While Druid is two versions behind, a new row may show early, through a wider version below
   * both. The one between does not list it, and hides it until Druid has the latest.
   */
  private long versionsOver(Segment shown, int tick) {
    return commits.stream()
        .flatMap(commit -> commit.segments().stream())
        .filter(each -> each.interval().contains(tick))
        .map(Segment::version)
        .filter(version -> version.compareTo(shown.version()) > 0)
        .distinct()
        .count();
  }

  private void reload() {
    Catalog read = new Catalog("weir");
    (random.nextBoolean() ? commits : List.of(stored(catalog.snapshot()))).forEach(read::apply);
    assertSame(read);
    catalog = random.nextBoolean() ? read : catalog;
  }

  private void assertSame(Catalog other) {
    assertThat(other.timeline().spans(ALL)).isEqualTo(catalog.timeline().spans(ALL));
    assertThat(other.open().snapshot()).isEqualTo(catalog.open().snapshot());
    assertThat(other.changes()).isEqualTo(catalog.changes());
  }

  /** The clock sometimes goes back. */
  private void commit(CatalogUpdate update) {

    catalog
        .commit(update, null, 100L * commits.size() + random.nextInt(400))
        .ifPresent(commit -> commits.add(stored(commit)));
  }

  /** The rows of the catalog's files and unpublished segments. */
  private List<Row> expected() {
    return Stream.concat(
            catalog.served().stream().flatMap(this::rowsOf),
            unpublished().stream()
                .flatMap(open -> contents.get(SimulatedDruid.path(open.key())).stream()))
        .toList();
  }

  private Stream<Row> rowsOf(Served served) {
    return contents.get(served.path()).stream()
        .filter(row -> served.intervals().stream().anyMatch(times -> times.contains(row.tick)));
  }

  private List<OpenSegment> unpublished() {
    return catalog.open().all().stream().filter(open -> !open.isPublished()).toList();
  }

  private Interval region() {
    int width = List.of(2, 4, 6, 12, 24).get(random.nextInt(5));
    int start = width * random.nextInt(TICKS / width);
    return new Interval(start, start + width);
  }

  private List<Row> rows(Interval region) {
    return Stream.generate(
            () -> new Row(names++, (int) random.nextLong(region.start(), region.end())))
        .limit(1 + random.nextInt(3))
        .toList();
  }

  private List<Row> keep(List<Row> rows) {
    kept.addAll(rows);
    return rows;
  }

  private SegmentFile file(Interval interval, List<Row> rows) {
    String path = "file" + names++;
    contents.putAll(path, rows);
    IntSummaryStatistics ticks = rows.stream().mapToInt(Row::tick).summaryStatistics();
    return Ticks.file(
        path, interval, new Interval(ticks.getMin(), ticks.getMax() + 1L), rows.size());
  }

  private static Manifest stored(Manifest commit) {
    return Json.read(Json.write(commit), Manifest.class);
  }
}
