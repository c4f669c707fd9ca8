package io.millrace.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Multimaps;
import io.millrace.columns.Interval;
import io.millrace.columns.Json;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/**
 * Random histories of a stream, jobs, resets, replays and rollbacks. Each event has a tick of its
 * own kind, and each reading either stores or rejects it by chance.
 */
class RejectsHistoryTest {
  private static final int TICKS = 4;
  private static final int EVENTS = 6;
  private static final Inputs.Partition PARTITION = new Inputs.Partition("weir", "id", 0);
  private static final List<String> FILES = List.of("/a", "/b");

  /** With no file, it is the stream's. */
  private record Event(String file, int number) {
    /** The stream has a time of its own, so that no job replaces its rows. */
    Interval tick() {
      long start = number % TICKS + (file.isEmpty() ? TICKS : 0);
      return new Interval(start, start + 1);
    }

    Inputs input() {
      return file.isEmpty()
          ? Inputs.ofOffsets(PARTITION, number, number + 1)
          : Inputs.ofFiles(List.of(file));
    }
  }

  private Random random;
  private Catalog catalog;
  private List<Manifest> commits;
  private Map<String, List<Event>> contents;
  private Set<String> deleted;

  /** The offsets that the stream has read. */
  private Set<Event> streamed;

  /** Reading a stored offset again is the user's wish, and stores it again. */
  private Set<Event> storedAgainByReset;

  private int position;
  private int jobs;

  @Property(seed = "1", tries = 300)
  void noReplayStoresAnEventTwiceAndNoneIsLost(@ForAll long seed) {
    random = new Random(seed);
    catalog = new Catalog("weir");
    commits = new ArrayList<>();
    contents = new HashMap<>();
    deleted = new HashSet<>();
    streamed = new HashSet<>();
    storedAgainByReset = new HashSet<>();
    position = 0;
    Runnable slowReplay = () -> {};
    for (int step = 0; step < 20; step++) {
      switch (random.nextInt(11)) {
        case 0, 1 -> stream();
        case 2 -> reset();
        case 3, 4 -> job();
        case 5, 6 -> planReplay().run();
        case 7 -> {
          slowReplay.run();
          slowReplay = planReplay();
        }
        case 8, 9 -> rollBack();
        default -> commit(new CatalogUpdate.Tidy(random.nextInt(800), 0), null);
      }
      check();
    }
    reload();
  }

  private void check() {
    assertThat(stored())
        .filteredOn(event -> !storedAgainByReset.contains(event))
        .doesNotHaveDuplicates();
    assertThat(Iterables.concat(stored(), listed())).containsAll(streamed);
    assertThat(catalog.referencedRejects().keySet()).noneMatch(deleted::contains);
    assertThat(new Tidying(catalog, 0).unreferenced(List.copyOf(contents.keySet())))
        .filteredOn(path -> path.startsWith("rejects"))
        .allMatch(deleted::contains);
  }

  private void reload() {
    Catalog followed = new Catalog("weir");
    commits.forEach(commit -> followed.apply(Json.read(Json.write(commit), Manifest.class)));
    Catalog restored = new Catalog("weir");
    restored.apply(Json.read(Json.write(catalog.snapshot()), Manifest.class));
    for (Catalog other : List.of(followed, restored)) {
      assertThat(new Replayable(other).portions())
          .containsExactlyInAnyOrderElementsOf(new Replayable(catalog).portions());
      assertThat(other.changes()).isEqualTo(catalog.changes());
    }
  }

  private void stream() {
    int next = position + random.nextInt(EVENTS - position + 1);
    List<Event> events =
        IntStream.range(position, next).mapToObj(number -> new Event("", number)).toList();
    List<Event> rejected = some(events);
    events.stream()
        .filter(event -> !rejected.contains(event) && streamed.contains(event))
        .forEach(storedAgainByReset::add);
    // What the stream itself has stored is not known to the catalog by its offset.
    events.stream().filter(storedByStream()::contains).forEach(storedAgainByReset::add);
    streamed.addAll(events);
    move(
        next,
        segments("stream", events, rejected),
        rejects(rejected, null),
        Inputs.ofOffsets(PARTITION, position, next));
  }

  private void reset() {
    move(random.nextInt(EVENTS), List.of(), List.of(), Inputs.NONE);
  }

  private void move(int next, List<SegmentFile> files, List<RejectFile> rejects, Inputs read) {
    Positions positions = new Positions("weir", "id", Map.of(0, (long) next));
    commit(
        new CatalogUpdate.Streamed(
            new CatalogUpdate.Append(files, List.of(positions)), rejects, read.offsets()),
        null);
    position = next;
  }

  private void job() {
    List<String> files =
        List.of(FILES, FILES.subList(0, 1), FILES.subList(1, 2)).get(random.nextInt(3));
    List<Event> events =
        files.stream()
            .flatMap(file -> IntStream.range(0, EVENTS).mapToObj(number -> new Event(file, number)))
            .toList();
    List<Event> rejected = some(events);
    commit(
        new CatalogUpdate.Loaded(
            new CatalogUpdate.Replace(segments("job", events, rejected), List.of(), List.of()),
            rejects(rejected, null),
            new Load.Plan(Inputs.hash(files.toString()), Inputs.ofFiles(files), "{}")),
        "job" + jobs++);
    assertThat(Iterables.concat(stored(), listed())).containsAll(events);
  }

  private Runnable planReplay() {
    List<Replayable.Portion> portions = new Replayable(catalog).portions();
    return () -> {
      List<Event> before = ImmutableList.copyOf(Iterables.concat(stored(), listed()));
      List<SegmentFile> files = new ArrayList<>();
      List<RejectFile> again = new ArrayList<>();
      for (Replayable.Portion portion : portions) {
        List<Event> events = events(portion.file());
        List<Event> rejected =
            events.stream()
                .filter(
                    event ->
                        random.nextInt(3) == 0
                            || portion.barred().stream().anyMatch(event.tick()::overlaps))
                .toList();
        files.addAll(segments("replay", events, rejected));
        again.addAll(rejects(rejected, portion.rejecter()));
      }
      CatalogUpdate replay =
          new CatalogUpdate.Replay(
              files,
              again,
              new CommitPrecondition.Replayed(Lists.transform(portions, Replayable.Portion::read)));
      try {
        commit(replay, "replay" + jobs++);
      } catch (RefusedUpdateException e) {
        assertThat(new Replayable(catalog).portions()).isNotEqualTo(portions);
        deleted.addAll(replay.uploadedPaths());
      }
      assertThat(Iterables.concat(stored(), listed())).containsExactlyInAnyOrderElementsOf(before);
    };
  }

  private void rollBack() {
    List<Change> undoable =
        catalog.changes().stream().filter(change -> change.kind().canBeUndone()).toList();
    if (undoable.isEmpty()) {
      return;
    }
    Change change = undoable.get(random.nextInt(undoable.size()));
    try {
      commit(new CatalogUpdate.Rollback(change.number()), null);
    } catch (RefusedUpdateException e) {
      assertThat(change).as(e.getMessage()).isNotEqualTo(Iterables.getLast(undoable));
    }
  }

  private List<Event> some(List<Event> events) {
    int share = random.nextInt(5);
    return events.stream().filter(event -> random.nextInt(4) < share).toList();
  }

  private List<SegmentFile> segments(String writer, List<Event> events, List<Event> rejected) {
    return Multimaps.index(
            Iterables.filter(events, event -> !rejected.contains(event)), Event::tick)
        .asMap()
        .entrySet()
        .stream()
        .map(
            tick ->
                Ticks.file(
                    upload(writer, tick.getValue()), tick.getKey().start(), tick.getKey().end()))
        .toList();
  }

  private List<RejectFile> rejects(List<Event> events, RejectFile.Rejecter rejecter) {
    Inputs inputs = Inputs.spanning(Lists.transform(events, Event::input));
    return events.isEmpty()
        ? List.of()
        : List.of(
            new RejectFile(
                upload("rejects", events),
                RejectFile.Kind.EVENTS,
                0,
                0,
                0,
                rejecter,
                inputs,
                null));
  }

  private String upload(String kind, Collection<Event> events) {
    String path = kind + contents.size();
    contents.put(path, List.copyOf(events));
    return path;
  }

  private List<Event> stored() {
    return catalog.served().stream()
        .flatMap(served -> contents.get(served.path()).stream())
        .toList();
  }

  private List<Event> storedByStream() {
    return catalog.served().stream()
        .filter(served -> served.path().startsWith("stream"))
        .flatMap(served -> contents.get(served.path()).stream())
        .toList();
  }

  private List<Event> listed() {
    return catalog.rejects().files().stream().flatMap(file -> events(file).stream()).toList();
  }

  private List<Event> events(RejectFile file) {
    return contents.get(file.path()).stream()
        .filter(event -> event.input().overlaps(file.inputs()))
        .toList();
  }

  private void commit(CatalogUpdate update, String job) {
    catalog
        .commit(update, job, 100L * commits.size())
        .ifPresent(
            commit -> {
              commits.add(commit);
              deleted.addAll(commit.deleted());
            });
  }
}
