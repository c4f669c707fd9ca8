package io.millrace.fleet.coordination;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import io.millrace.catalog.Inputs;
import io.millrace.catalog.OpenSegment;
import io.millrace.catalog.Positions;
import io.millrace.fleet.protocol.OffsetRange;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * What a stream has read and not yet committed.
 *
 * @param reads in the order in which they happened
 */
record UncommittedOffsets(List<OffsetRange> reads, Map<Long, Epoch> epochs) {
  static final UncommittedOffsets NONE = new UncommittedOffsets(List.of(), Map.of());

  /**
   * The events of an epoch that are on their way to a segment, and when that last changed.
   *
   * @param open set if it has open segments
   */
  record Epoch(long inFlight, long touchedAt, @Nullable Open open) {}

  /**
   * What is known of an epoch with open segments.
   *
   * @param inRollup the events that have yet to be sent to a writer
   * @param readAt when a parser last added to it
   * @param noted for each partition, the offset up to which a commit of its rejects has said what
   *     was read
   */
  record Open(Set<OpenSegment.Key> segments, long inRollup, long readAt, Map<String, Long> noted) {
    static final Open NONE = new Open(Set.of(), 0, 0, Map.of());
  }

  Open open(long epoch) {
    Epoch known = epochs.get(epoch);
    return known == null || known.open == null ? Open.NONE : known.open;
  }

  /** Notes rows that a parser has sent to open segments, after they were counted as read. */
  UncommittedOffsets filling(long epoch, List<OpenSegment.Key> segments, long toRollup, long now) {
    Open open = open(epoch);
    Set<OpenSegment.Key> all = new LinkedHashSet<>(open.segments);
    all.addAll(segments);
    return with(epoch, new Open(all, open.inRollup + toRollup, now, open.noted));
  }

  UncommittedOffsets rolledUp(long epoch, long events) {
    Open open = open(epoch);
    return with(epoch, new Open(open.segments, open.inRollup - events, open.readAt, open.noted));
  }

  /** Notes that what an open epoch has read so far is in the catalog's account of its rejects. */
  UncommittedOffsets noting(long epoch) {
    Open open = open(epoch);
    Map<String, Long> noted = new TreeMap<>();
    reads.stream()
        .filter(read -> read.epoch() == epoch)
        .forEach(read -> noted.put(source(read), read.next()));
    return with(epoch, new Open(open.segments, open.inRollup, open.readAt, noted));
  }

  /** The epochs that have open segments. */
  Set<Long> opened() {
    return Set.copyOf(Maps.filterValues(epochs, epoch -> epoch.open != null).keySet());
  }

  /** Whether something that was read after an epoch cannot be committed before it. */
  boolean holdsUp(long epoch) {
    Set<String> sources = new HashSet<>();
    for (OffsetRange read : reads) {
      if (read.epoch() == epoch) {
        sources.add(source(read));
      } else if (sources.contains(source(read))) {
        return true;
      }
    }
    return false;
  }

  UncommittedOffsets read(OffsetRange read, long events, long now) {
    List<OffsetRange> all = new ArrayList<>(reads);
    int last = all.size() - 1;
    while (last >= 0 && !source(all.get(last)).equals(source(read))) {
      last--;
    }
    if (last >= 0 && all.get(last).epoch() == read.epoch()) {
      all.set(last, all.get(last).through(read.next()));
    } else {
      all.add(read);
    }
    return new UncommittedOffsets(all, epochs).counting(read.epoch(), events, now);
  }

  /** Adds to the events that are in flight, or with a negative number takes from them. */
  UncommittedOffsets counting(long epoch, long events, long now) {
    Map<Long, Epoch> all = new TreeMap<>(epochs);
    all.merge(
        epoch,
        new Epoch(events, now, null),
        (before, more) -> new Epoch(before.inFlight + events, now, before.open));
    return new UncommittedOffsets(reads, all);
  }

  /**
   * The most epochs that can be committed: each has all its events in segments, and together they
   * are the start of what was read from every partition.
   *
   * @param idle whether the ledger shows nothing in flight, so that no more will come of any epoch
   */
  Set<Long> complete(boolean idle) {
    Set<Long> complete =
        new TreeSet<>(Maps.filterValues(epochs, epoch -> idle || epoch.inFlight <= 0).keySet());
    for (boolean shrunk = true; shrunk; ) {
      shrunk = false;
      Set<String> blocked = new HashSet<>();
      for (OffsetRange read : reads) {
        if (!complete.contains(read.epoch())) {
          blocked.add(source(read));
        } else if (blocked.contains(source(read))) {
          complete.remove(read.epoch());
          shrunk = true;
        }
      }
    }
    return complete;
  }

  /** Stops waiting for an epoch's events, which an audit has shown to be gone. */
  UncommittedOffsets writingOff(long epoch, long now) {
    Epoch known = epochs.get(epoch);
    return known == null ? this : counting(epoch, -known.inFlight, now);
  }

  /** Whether events are waiting for a deadline after this time. A live epoch is its deadline. */
  boolean waitsPast(long time) {
    return epochs.entrySet().stream()
        .anyMatch(
            each ->
                each.getKey() > time
                    && each.getValue().open == null
                    && each.getValue().inFlight > 0);
  }

  /** Whether the stream has been moved, and that is not committed yet. */
  boolean hasMove() {
    return reads.stream().anyMatch(OffsetRange::isMove);
  }

  /** What these epochs read, in order, and no commit has told of yet. */
  List<Inputs.Offsets> offsets(Set<Long> committed) {
    return reads.stream()
        .filter(read -> committed.contains(read.epoch()))
        .map(
            read ->
                new Inputs.Offsets(
                    read.source(),
                    Math.max(read.from(), open(read.epoch()).noted.getOrDefault(source(read), 0L)),
                    read.next()))
        .filter(range -> range.from() < range.next())
        .toList();
  }

  /** Where the stream stands once these epochs are committed. */
  List<Positions> positions(Set<Long> committed) {
    Map<String, Positions> byTopic = new TreeMap<>();
    reads.stream()
        .filter(read -> committed.contains(read.epoch()))
        .forEach(
            read ->
                byTopic.merge(
                    read.topic(),
                    new Positions(
                        read.topic(),
                        read.topicId(),
                        Map.of(read.partition(), read.next()),
                        read.isMove() ? Map.of(read.partition(), -read.epoch()) : Map.of()),
                    Positions::updatedBy));
    return List.copyOf(byTopic.values());
  }

  /** The same positions, moved back to before whatever has been read and not committed. */
  Positions before(Positions read) {
    Map<Integer, Long> offsets = new TreeMap<>(read.offsets());
    Lists.reverse(reads).stream()
        .filter(each -> each.topic().equals(read.topic()) && read.areOf(each.topicId()))
        .forEach(each -> offsets.put(each.partition(), each.from()));
    return new Positions(read.topic(), read.topicId(), offsets);
  }

  UncommittedOffsets without(Set<Long> committed) {
    return new UncommittedOffsets(
        reads.stream().filter(read -> !committed.contains(read.epoch())).toList(),
        new TreeMap<>(Maps.filterKeys(epochs, epoch -> !committed.contains(epoch))));
  }

  private UncommittedOffsets with(long epoch, Open open) {
    Map<Long, Epoch> all = new TreeMap<>(epochs);
    all.computeIfPresent(epoch, (same, known) -> new Epoch(known.inFlight, known.touchedAt, open));
    return new UncommittedOffsets(reads, all);
  }

  private static String source(OffsetRange read) {
    return read.topic() + "/" + read.partition();
  }
}
