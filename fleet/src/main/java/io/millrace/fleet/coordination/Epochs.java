package io.millrace.fleet.coordination;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import io.millrace.catalog.CatalogUpdate;
import io.millrace.catalog.SegmentFile;
import io.millrace.fleet.protocol.Counter;
import io.millrace.fleet.protocol.Counts;
import io.millrace.fleet.protocol.EpochId;
import io.millrace.fleet.protocol.Hop;
import io.millrace.fleet.protocol.OffsetRange;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.protocol.PipelineState;
import io.millrace.fleet.protocol.Report;
import io.millrace.fleet.stage.PrefixedStore;
import io.millrace.fleet.stage.StageContext;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Holds streams' uploads back until they can be committed with offsets that are exactly theirs. */
final class Epochs {
  /** Offsets that come with no rows, as when every event is filtered, are in no hurry. */
  private static final long EMPTY_WAIT_MILLIS = 10_000;

  private static final int FILES_PER_COMMIT = 20_000;

  private final PrefixedStore<Waiting> shelf;
  private final PrefixedStore<SegmentFile> uploads;
  private final Map<PipelineId, UncommittedOffsets> waiting = new HashMap<>();

  /** A shelf's value. */
  record Waiting(PipelineId id, UncommittedOffsets progress) {}

  Epochs(StageContext context) {
    shelf = context.store("progress", Waiting.class);
    uploads = context.store("epoch-upload", SegmentFile.class);
    shelf.forEach("", each -> waiting.put(each.id, each.progress));
  }

  Set<PipelineId> streams() {
    return Set.copyOf(waiting.keySet());
  }

  UncommittedOffsets progress(PipelineId stream) {
    return waiting.getOrDefault(stream, UncommittedOffsets.NONE);
  }

  void read(PipelineId stream, OffsetRange read, Counts counts) {
    long events = counts.get(Counter.PARSED_SENT) + counts.get(Counter.ROLLED_UP_SENT);
    save(stream, progress(stream).read(read, events, System.currentTimeMillis()));
  }

  /** Takes in what a writer made of an epoch's blocks. */
  void written(Report.Held held) {
    long events = held.counts().get(Counter.UPLOADED) + held.counts().get(Counter.REJECTED);
    if (events != 0) {
      held.files().forEach(file -> uploads.put(key(held.id(), held.epoch()) + file.path(), file));
      save(
          held.id(),
          progress(held.id()).counting(held.epoch(), -events, System.currentTimeMillis()));
    }
  }

  /** The epochs that still have events on their way to a segment. */
  Set<EpochId> unfinished() {
    Set<EpochId> unfinished = new HashSet<>();
    waiting.forEach(
        (stream, progress) ->
            Maps.filterValues(progress.epochs(), epoch -> epoch.inFlight() > 0)
                .keySet()
                .forEach(epoch -> unfinished.add(new EpochId(stream, epoch))));
    return unfinished;
  }

  void writeOff(EpochId lost) {
    save(
        lost.stream(),
        progress(lost.stream()).writingOff(lost.epoch(), System.currentTimeMillis()));
  }

  /** The commits that a stream is ready for. */
  List<CatalogUpdate.Append> take(PipelineState account) {
    PipelineId stream = account.id();
    UncommittedOffsets progress = progress(stream);
    long now = System.currentTimeMillis();
    Set<Long> complete =
        progress.complete(account.pending(Hop.PARSED) == 0 && account.pending(Hop.ROLLED_UP) == 0);
    List<SegmentFile> files = new ArrayList<>();
    for (long epoch : complete) {
      for (SegmentFile file : uploads.list(key(stream, epoch))) {
        files.add(file);
        uploads.delete(key(stream, epoch) + file.path());
      }
    }
    if (files.isEmpty()
        && complete.stream()
            .allMatch(
                epoch ->
                    now - requireNonNull(progress.epochs().get(epoch)).touchedAt()
                        < EMPTY_WAIT_MILLIS)) {
      return List.of();
    }
    save(stream, progress.without(complete));
    List<CatalogUpdate.Append> commits = new ArrayList<>();
    int from = 0;
    for (; files.size() - from > FILES_PER_COMMIT; from += FILES_PER_COMMIT) {
      commits.add(
          new CatalogUpdate.Append(files.subList(from, from + FILES_PER_COMMIT), List.of()));
    }
    commits.add(
        new CatalogUpdate.Append(files.subList(from, files.size()), progress.positions(complete)));
    return commits;
  }

  Set<String> heldPaths(String datasource) {
    return uploads.list(datasource + "/").stream()
        .map(SegmentFile::path)
        .collect(Collectors.toSet());
  }

  private void save(PipelineId stream, UncommittedOffsets progress) {
    if (progress.epochs().isEmpty()) {
      waiting.remove(stream);
      shelf.delete(stream.key());
    } else {
      waiting.put(stream, progress);
      shelf.put(stream.key(), new Waiting(stream, progress));
    }
  }

  private static String key(PipelineId stream, long epoch) {
    return stream.datasource() + "/" + epoch + "/";
  }
}
