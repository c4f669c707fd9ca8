package io.millrace.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import io.millrace.columns.Interval;
import io.millrace.columns.Json;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** Random histories, against a model that knows only which uploads have a row at each tick. */
class CatalogHistoryTest {
  private static final int TICKS = 48;

  private Random random;
  private Catalog catalog;
  private List<Manifest> commits;
  private Set<String> deleted;

  /** The uploads that each file holds at each tick. Compaction makes files that hold several. */
  private Map<String, List<List<String>>> contents;

  private List<List<String>> expected;

  /** For each change, what it hid and what it wrote. */
  private Map<Long, List<List<List<String>>>> undo;

  @Property(seed = "1", tries = 150)
  void servesEachRowExactlyWhereItShouldAndAgreesWithDruid(@ForAll long seed) {
    random = new Random(seed);
    catalog = new Catalog("weir");
    commits = new ArrayList<>();
    deleted = new HashSet<>();
    contents = new HashMap<>();
    undo = new HashMap<>();
    expected = empty();
    for (int step = 0; step < 16; step++) {
      step();

      List<Segment> listed =
          commits.stream().flatMap(commit -> commit.segments().stream()).toList();
      for (int tick = 0; tick < TICKS; tick++) {
        assertThat(rows(Ticks.served(catalog, tick), tick))
            .containsExactlyInAnyOrderElementsOf(expected.get(tick));
        assertThat(rows(Ticks.servedByDruid(listed, tick), tick))
            .containsExactlyInAnyOrderElementsOf(expected.get(tick));
      }
      assertThat(catalog.referenced()).noneMatch(file -> deleted.contains(file.path()));
      reload();
    }
  }

  private void step() {
    int width = List.of(1, 4, 6, 12, 24).get(random.nextInt(5));
    int start = width * random.nextInt(TICKS / width);
    Interval region = new Interval(start, start + width);
    switch (random.nextInt(10)) {
      case 0, 1, 2 -> {
        SegmentFile file = upload(region);
        commit(Ticks.append(file, upload(region)));
      }
      case 3 -> hide(region, List.of(upload(region), upload(region)));
      case 4 -> hide(region, List.of());
      case 5 -> compact(region);
      case 6, 7 -> rollBack();
      case 8 -> replay(upload(region));
      default ->
          commit(
              random.nextBoolean() ? new CatalogUpdate.Kill(region) : new CatalogUpdate.Tidy(0, 0));
    }
  }

  /** Its rows are expected from now on. */
  private SegmentFile upload(Interval interval) {
    long first = interval.start() + random.nextLong(interval.end() - interval.start());
    Interval rowTimes = new Interval(first, first + 1 + random.nextLong(interval.end() - first));
    String path = "file" + contents.size();
    contents.put(path, empty());
    ticks(rowTimes)
        .forEach(
            tick ->
                Stream.of(contents.get(path), expected).forEach(rows -> rows.get(tick).add(path)));
    return Ticks.file(path, interval, rowTimes, 1);
  }

  private void hide(Interval region, List<SegmentFile> files) {
    List<String> paths = Lists.transform(files, SegmentFile::path);
    List<List<String>> hidden = empty();
    List<List<String>> wrote = empty();
    ticks(region)
        .forEach(
            tick -> {
              expected
                  .get(tick)
                  .forEach(row -> (paths.contains(row) ? wrote : hidden).get(tick).add(row));
              expected.get(tick).retainAll(paths);
            });
    CatalogUpdate drop =
        random.nextBoolean()
            ? Ticks.drop(region.start(), region.end())
            : new CatalogUpdate.Replace(List.of(), List.of(), List.of(region));
    commit(files.isEmpty() ? drop : new CatalogUpdate.Replace(files, List.of(), List.of()));
    undo.putIfAbsent(catalog.number(), List.of(hidden, wrote));
  }

  private void replay(SegmentFile file) {
    commit(
        new CatalogUpdate.Replay(
            List.of(file), List.of(), new CommitPrecondition.Replayed(List.of())));
    undo.put(catalog.number(), List.of(empty(), contents.get(file.path())));
  }

  private void compact(Interval region) {
    List<Served> inputs =
        catalog.timeline().served(region).stream().filter(each -> random.nextInt(4) > 0).toList();
    if (inputs.isEmpty()) {
      return;
    }
    String path = "file" + contents.size();
    contents.put(path, empty());
    inputs.forEach(
        input ->
            input.intervals().stream()
                .flatMapToInt(CatalogHistoryTest::ticks)
                .forEach(
                    tick ->
                        contents.get(path).get(tick).addAll(contents.get(input.path()).get(tick))));
    commit(
        new CatalogUpdate.Rewrite(
            List.of(
                new CatalogUpdate.Swap(
                    region, inputs, List.of(Ticks.file(path, region, region, 1)))),
            false));
  }

  private void rollBack() {
    long number = 1 + random.nextLong(catalog.number() + 1);
    Optional<Change> change =
        catalog.changes().stream().filter(each -> each.number() == number).findFirst();
    if (change.isPresent() && change.get().killed()) {
      return;
    }
    try {
      commit(new CatalogUpdate.Rollback(number));
    } catch (RefusedUpdateException e) {
      boolean latest =
          catalog.changes().stream()
              .noneMatch(each -> each.number() > number && each.kind().canBeUndone());
      assertThat(change.filter(each -> latest && each.kind().canBeUndone()))
          .as(e.getMessage())
          .isEmpty();
      return;
    }
    if (change.orElseThrow().kind() != Change.Kind.COMPACT) {
      for (int tick = 0; tick < TICKS; tick++) {
        expected.get(tick).removeAll(undo.get(number).get(1).get(tick));
        expected.get(tick).addAll(undo.get(number).get(0).get(tick));
      }
    }
  }

  /** The clock sometimes goes back. */
  private void commit(CatalogUpdate edit) {
    catalog
        .commit(edit, "job" + commits.size(), 100L * commits.size() + random.nextInt(400))
        .ifPresent(
            commit -> {
              commits.add(Json.read(Json.write(commit), Manifest.class));
              deleted.addAll(commit.deleted());
            });
  }

  private void reload() {
    List<Manifest> source =
        random.nextBoolean()
            ? commits
            : List.of(Json.read(Json.write(catalog.snapshot()), Manifest.class));
    catalog = new Catalog("weir");
    source.forEach(catalog::apply);
  }

  private List<String> rows(List<String> paths, int tick) {
    return paths.stream().flatMap(path -> contents.get(path).get(tick).stream()).toList();
  }

  private static List<List<String>> empty() {
    return Stream.<List<String>>generate(ArrayList::new).limit(TICKS).toList();
  }

  private static IntStream ticks(Interval interval) {
    return IntStream.range((int) interval.start(), (int) interval.end());
  }
}
