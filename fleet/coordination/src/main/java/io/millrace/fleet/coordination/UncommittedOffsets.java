package io.millrace.fleet.coordination;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import io.millrace.catalog.Inputs;
import io.millrace.catalog.Positions;
import io.millrace.fleet.protocol.OffsetRange;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * What a stream has read and not yet committed.
 *
 * @param reads in the order in which they happened
 */
record UncommittedOffsets(List<OffsetRange> reads, Map<Long, Epoch> epochs) {
  static final UncommittedOffsets NONE = new UncommittedOffsets(List.of(), Map.of());

  /** The events of an epoch that are on their way to a segment, and when that last changed. */
  record Epoch(long inFlight, long touchedAt) {}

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
        epoch, new Epoch(events, now), (before, more) -> new Epoch(before.inFlight + events, now));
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
        .anyMatch(each -> each.getKey() > time && each.getValue().inFlight > 0);
  }

  /** Whether the stream has been moved, and that is not committed yet. A move reads no offset. */
  boolean hasMove() {
    return reads.stream().anyMatch(read -> read.from() == read.next());
  }

  /** What these epochs read, in order. */
  List<Inputs.Offsets> offsets(Set<Long> committed) {
    return reads.stream()
        .filter(read -> committed.contains(read.epoch()) && read.from() < read.next())
        .map(
            read ->
                new Inputs.Offsets(
                    new Inputs.Partition(read.topic(), read.topicId(), read.partition()),
                    read.from(),
                    read.next()))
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
                        read.topic(), read.topicId(), Map.of(read.partition(), read.next())),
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

  private static String source(OffsetRange read) {
    return read.topic() + "/" + read.partition();
  }
}
