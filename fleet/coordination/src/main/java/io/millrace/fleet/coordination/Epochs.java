package io.millrace.fleet.coordination;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.google.common.collect.Maps;
import io.millrace.catalog.CatalogUpdate;
import io.millrace.catalog.RejectFile;
import io.millrace.catalog.SegmentFile;
import io.millrace.fleet.protocol.Counter;
import io.millrace.fleet.protocol.Counts;
import io.millrace.fleet.protocol.EpochId;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.protocol.PipelineState;
import io.millrace.fleet.protocol.Report;
import io.millrace.fleet.stage.PrefixedStore;
import io.millrace.fleet.stage.StageContext;
import java.time.Clock;
import java.util.ArrayList;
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
  private final PrefixedStore<RejectFile> rejects;
  private final Map<PipelineId, UncommittedOffsets> waiting = new LinkedHashMap<>();

  /** A store's value. */
  record Entry(PipelineId id, @JsonProperty("progress") UncommittedOffsets uncommitted) {}

  Epochs(StageContext context) {
    clock = context.clock();
    store = context.store("progress", Entry.class);
    uploads = context.store("epoch-upload", SegmentFile.class);
    rejects = context.store("epoch-rejects", RejectFile.class);
    store.forEach("", each -> waiting.put(each.id, each.uncommitted));
  }

  List<PipelineId> streams() {
    return List.copyOf(waiting.keySet());
  }

  UncommittedOffsets uncommitted(PipelineId stream) {
    return waiting.getOrDefault(stream, UncommittedOffsets.NONE);
  }

  /** Takes in a stream's report, and returns the epoch that it tells of. */
  Optional<EpochId> apply(Report report) {
    PipelineId stream = report.id();
    Counts counts = report.counts();
    if (report instanceof Report.Counted counted && counted.consumed() != null) {
      long sent = counts.get(Counter.PARSED_SENT) + counts.get(Counter.ROLLED_UP_SENT);
      save(stream, uncommitted(stream).read(counted.consumed(), sent, clock.millis()));
      return Optional.of(new EpochId(stream, counted.consumed().epoch()));
    }
    if (report instanceof Report.Held held) {
      // An earlier release uploaded no block that it rejected.
      long written = Math.max(counts.get(Counter.UPLOADED), counts.get(Counter.REJECTED));
      held.rejects().forEach(file -> rejects.put(key(stream, held.epoch()) + file.path(), file));
      held.files().forEach(file -> uploads.put(key(stream, held.epoch()) + file.path(), file));
      if (written != 0) {
        save(stream, uncommitted(stream).counting(held.epoch(), -written, clock.millis()));
      }
      return Optional.of(new EpochId(stream, held.epoch()));
    }
    return Optional.empty();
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

  /** The commits that a stream is ready for. */
  List<CatalogUpdate> take(PipelineState state) {
    PipelineId stream = state.id();
    UncommittedOffsets uncommitted = uncommitted(stream);
    long now = clock.millis();
    Set<Long> complete = uncommitted.complete(!state.hasBlocks());
    List<SegmentFile> files = new ArrayList<>();
    List<RejectFile> rejected = new ArrayList<>();
    for (long epoch : complete) {
      files.addAll(uploads.take(key(stream, epoch), SegmentFile::path));
      rejected.addAll(rejects.take(key(stream, epoch), RejectFile::path));
    }
    if (files.isEmpty()
        && rejected.isEmpty()
        && (complete.isEmpty() || !uncommitted.hasMove())
        && complete.stream()
            .allMatch(
                epoch ->
                    Math.abs(now - requireNonNull(uncommitted.epochs().get(epoch)).touchedAt())
                        < EMPTY_WAIT_MILLIS)) {
      return List.of();
    }
    save(stream, uncommitted.without(complete));
    List<CatalogUpdate> commits = new ArrayList<>();
    int from = 0;
    for (; files.size() - from > FILES_PER_COMMIT; from += FILES_PER_COMMIT) {
      commits.add(
          new CatalogUpdate.Append(files.subList(from, from + FILES_PER_COMMIT), List.of()));
    }
    commits.add(
        new CatalogUpdate.Streamed(
            new CatalogUpdate.Append(
                files.subList(from, files.size()), uncommitted.positions(complete)),
            rejected,
            uncommitted.offsets(complete)));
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
