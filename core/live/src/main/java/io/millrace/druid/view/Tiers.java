package io.millrace.druid.view;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** The parts that some of a segment's blocks are joined in. It is guarded by its owner. */
final class Tiers {
  /** Each tier's parts are about this many times as large as those of the one below. */
  private static final int GROWTH = 5;

  /** A part with this load is merged no further. */
  private static final double FULL = 0.5;

  private final Resources resources;
  private final List<Part> parts = new ArrayList<>();
  private final List<StoredBlock> loose = new ArrayList<>();

  Tiers(Resources resources) {
    this.resources = resources;
  }

  /** The caller holds the block until it has removed it. */
  void add(StoredBlock block) {
    loose.add(block);
  }

  /** A part that loses a block is taken apart, and its other blocks are joined anew. */
  void remove(Predicate<StoredBlock> removed) {
    List<Part> broken =
        parts.stream().filter(part -> part.members.stream().anyMatch(removed)).toList();
    loose.addAll(0, broken.stream().flatMap(part -> part.members.stream()).toList());
    loose.removeIf(removed);
    parts.removeAll(broken);
    broken.forEach(Shared::release);
  }

  /** All its blocks. Those that have come since the last call are joined in new parts. */
  List<Part> parts() {
    for (int from = 0, to; from < loose.size(); from = to) {
      double load = loose.get(from).load;
      for (to = from + 1; to < loose.size() && load + loose.get(to).load <= 1; to++) {
        load += loose.get(to).load;
      }
      parts.add(new Part(resources, loose.subList(from, to)));
    }
    loose.clear();
    return List.copyOf(parts);
  }

  /** The parts that had best become one, if any. A row is merged once in each tier. */
  List<Part> due(Predicate<Part> dueAlone) {
    List<Part> small = parts.stream().filter(part -> part.load < FULL).toList();
    double total = 0;
    for (int last = 0; last < small.size(); last++) {
      total += small.get(last).load;
      if (total >= FULL) {
        return small.subList(0, last + 1);
      }
    }
    for (int first = 0; first + 1 < small.size(); first++) {
      if (small.get(first).load * GROWTH <= total) {
        return small.subList(first, small.size());
      }
      total -= small.get(first).load;
    }
    return parts.stream().filter(dueAlone).limit(1).toList();
  }

  /** Puts a part in the place of those it was made of, unless one of them has gone meanwhile. */
  void swap(List<Part> inputs, Part merged) {
    if (parts.containsAll(inputs)) {
      merged.retain();
      parts.add(parts.indexOf(inputs.get(0)), merged);
      parts.removeAll(inputs);
      inputs.forEach(Shared::release);
    }
  }
}
