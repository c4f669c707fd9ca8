package io.millrace.fleet.coordination;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.google.common.collect.LinkedListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Maps;
import io.millrace.catalog.CatalogUpdate;
import io.millrace.catalog.OpenSegment;
import io.millrace.catalog.RejectFile;
import io.millrace.catalog.SegmentFile;
import io.millrace.fleet.protocol.Counter;
import io.millrace.fleet.protocol.EpochId;
import io.millrace.fleet.protocol.OffsetRange;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.protocol.PipelineState;
import io.millrace.fleet.protocol.Report;
import io.millrace.fleet.stage.PrefixedStore;
import io.millrace.fleet.stage.StageContext;
import java.time.Clock;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Holds streams' uploads back until they can be committed with offsets that are exactly theirs. */
final class Epochs {
  /** Offsets that come with no rows, as when every event is filtered, are in no hurry. */
  private static final long EMPTY_WAIT_MILLIS = 10_000;

  private static final int FILES_PER_COMMIT = 20_000;

  private final Clock clock;
  private final PrefixedStore<Entry> store;
  private final PrefixedStore<SegmentFile> uploads;
  private final PrefixedStore<Fill> filled;
  private final PrefixedStore<RejectFile> rejects;
  private final Map<PipelineId, UncommittedOffsets> waiting = new LinkedHashMap<>();

  /** A store's value. */
  record Entry(PipelineId id, @JsonProperty("progress") UncommittedOffsets uncommitted) {}

  /** An upload that was made of an open segment. */
  record Fill(OpenSegment.Key segment, String path) {}

  Epochs(StageContext context) {
    clock = context.clock();
    store = context.store("progress", Entry.class);
    uploads = context.store("epoch-upload", SegmentFile.class);
    filled = context.store("epoch-fill", Fill.class);
    rejects = context.store("epoch-rejects", RejectFile.class);
    store.forEach("", each -> waiting.put(each.id, each.uncommitted));
  }

  List<PipelineId> streams() {
    return List.copyOf(waiting.keySet());
  }

  UncommittedOffsets uncommitted(PipelineId stream) {
    return waiting.getOrDefault(stream, UncommittedOffsets.NONE);
  }

  /** Takes in what a parser has read, and returns the open segments that it has begun. */
  List<OpenSegment.Key> read(Report.Counted report, OffsetRange consumed) {
    long toRollup = report.counts().get(Counter.PARSED_SENT);
    long sent = toRollup + report.counts().get(Counter.ROLLED_UP_SENT);
    long epoch = consumed.epoch();
    UncommittedOffsets uncommitted = uncommitted(report.id()).read(consumed, sent, clock.millis());
    Set<OpenSegment.Key> known = uncommitted.open(epoch).segments();
    save(
        report.id(),
        report.open().isEmpty()
            ? uncommitted
            : uncommitted.filling(epoch, report.open(), toRollup, clock.millis()));
    return report.open().stream().filter(key -> !known.contains(key)).toList();
  }

  /** Takes in what has become of a stage's blocks. */
  void held(Report.Held held) {
    PipelineId stream = held.id();
    String prefix = key(stream, held.epoch());
    held.rejects().forEach(file -> rejects.put(prefix + file.path(), file));
    for (SegmentFile file : held.files()) {
      uploads.put(prefix + file.path(), file);
      if (held.open() != null) {
        filled.put(prefix + file.path(), new Fill(held.open(), file.path()));
      }
    }
    // An earlier release uploaded no block that it rejected.
    long written =
        Math.max(held.counts().get(Counter.UPLOADED), held.counts().get(Counter.REJECTED));
    long rolledUp = held.counts().get(Counter.ROLLED_UP_SENT);
    if (written != 0) {
      save(stream, uncommitted(stream).counting(held.epoch(), -written, clock.millis()));
    } else if (rolledUp != 0 && uncommitted(stream).opened().contains(held.epoch())) {
      save(stream, uncommitted(stream).rolledUp(held.epoch(), rolledUp));
    }
  }

  /**
   * The commit of an open epoch's rejects so far, which need not wait an hour for its rows. After a
   * move they do wait, since the same offsets may be read twice.
   */
  Optional<CatalogUpdate> takeRejects(EpochId id) {
    UncommittedOffsets uncommitted = uncommitted(id.stream());
    if (!uncommitted.opened().contains(id.epoch()) || uncommitted.hasMove()) {
      return Optional.empty();
    }
    save(id.stream(), uncommitted.noting(id.epoch()));
    return Optional.of(
        new CatalogUpdate.Streamed(
            new CatalogUpdate.Append(List.of(), List.of()),
            rejects.take(key(id.stream(), id.epoch()), RejectFile::path),
            uncommitted.offsets(Set.of(id.epoch())),
            List.of(),
            uncommitted.opened()));
  }

  /** The epochs that still have events on their way to a segment. */
  Set<EpochId> unfinished() {
    Set<EpochId> unfinished = new LinkedHashSet<>();
    waiting.forEach(
        (stream, uncommitted) ->
            Maps.filterValues(uncommitted.epochs(), epoch -> epoch.inFlight() > 0)
                .keySet()
                .forEach(epoch -> unfinished.add(new EpochId(stream, epoch))));
    return unfinished;
  }

  void writeOff(EpochId lost) {
    save(lost.stream(), uncommitted(lost.stream()).writingOff(lost.epoch(), clock.millis()));
  }

  /**
   * The commits that a stream is ready for. Only if it is {@code hurried} do bare offsets not wait.
   */
  List<CatalogUpdate> take(PipelineState state, boolean hurried) {
    PipelineId stream = state.id();
    UncommittedOffsets uncommitted = uncommitted(stream);
    long now = clock.millis();
    Set<Long> complete = uncommitted.complete(!state.hasBlocks());
    List<SegmentFile> files = new ArrayList<>();
    List<RejectFile> rejected = new ArrayList<>();
    ListMultimap<OpenSegment.Key, String> fills = LinkedListMultimap.create();
    for (long epoch : complete) {
      filled
          .take(key(stream, epoch), Fill::path)
          .forEach(each -> fills.put(each.segment, each.path));
      files.addAll(uploads.take(key(stream, epoch), SegmentFile::path));
      rejected.addAll(rejects.take(key(stream, epoch), RejectFile::path));
    }
    if (files.isEmpty()
        && rejected.isEmpty()
        && (complete.isEmpty() || !(hurried || uncommitted.hasMove()))
        && complete.stream()
            .allMatch(
                epoch ->
                    Math.abs(now - requireNonNull(uncommitted.epochs().get(epoch)).touchedAt())
                        < EMPTY_WAIT_MILLIS)) {
      return List.of();
    }
    save(stream, uncommitted.without(complete));
    // The files of open segments must be in the commit that closes those.
    Set<String> last = Set.copyOf(fills.values());
    files.sort(Comparator.comparing(file -> last.contains(file.path())));
    List<CatalogUpdate> commits = new ArrayList<>();
    int from = 0;
    for (; files.size() - last.size() - from > FILES_PER_COMMIT; from += FILES_PER_COMMIT) {
      commits.add(
          new CatalogUpdate.Append(files.subList(from, from + FILES_PER_COMMIT), List.of()));
    }
    commits.add(
        new CatalogUpdate.Streamed(
            new CatalogUpdate.Append(
                files.subList(from, files.size()), uncommitted.positions(complete)),
            rejected,
            uncommitted.offsets(complete),
            fills.keySet().stream()
                .map(each -> new CatalogUpdate.Filled(each, fills.get(each)))
                .toList(),
            uncommitted(stream).opened()));
    return commits;
  }

  Set<String> heldPaths(String datasource) {
    return Stream.concat(
            uploads.list(datasource + "/").stream().map(SegmentFile::path),
            rejects.list(datasource + "/").stream().map(RejectFile::path))
        .collect(Collectors.toSet());
  }

  private void save(PipelineId stream, UncommittedOffsets uncommitted) {
    if (uncommitted.epochs().isEmpty()) {
      waiting.remove(stream);
      store.delete(stream.key());
    } else {
      waiting.put(stream, uncommitted);
      store.put(stream.key(), new Entry(stream, uncommitted));
    }
  }

  private static String key(PipelineId stream, long epoch) {
    return stream.datasource() + "/" + epoch + "/";
  }
}
