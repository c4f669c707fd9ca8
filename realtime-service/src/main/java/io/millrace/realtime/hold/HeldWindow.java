package io.millrace.realtime.hold;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeSet;
import io.millrace.druid.view.LiveRows;
import io.millrace.druid.view.RowsSnapshot;
import io.millrace.fleet.protocol.Hop;
import io.millrace.fleet.protocol.LiveOrigin;
import io.millrace.realtime.follow.LiveBlock;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/**
 * The blocks of one context and interval: an open segment, or a window of a stream that publishes
 * by its period. Each event is in it once, as a parsed block or as what the roll-up made of that.
 */
final class HeldWindow implements AutoCloseable {
  private final LiveRows<Tag> rows;
  private final List<Tag> tags = new ArrayList<>();

  /** The offsets of the parsed blocks whose place is taken, by partition. */
  private final Map<Integer, RangeSet<Long>> replaced = new HashMap<>();

  /** Rolled-up blocks that wait for their siblings. */
  private final ListMultimap<LiveOrigin.Merged, LiveRows.Tagged<Tag>> incomplete =
      ArrayListMultimap.create();

  private final Map<Integer, Long> oldestRolledUp = new HashMap<>();
  private Totals totals = Totals.NONE;

  /** What is remembered of a block. */
  record Tag(Hop hop, int partition, long offset, LiveOrigin origin, int rows, long events) {
    boolean isReplacedBy(LiveOrigin.Merged merged) {
      return hop == Hop.PARSED
          && partition == merged.partition()
          && offsets(merged).contains(offset);
    }
  }

  /** What some blocks add up to. */
  record Totals(long rows, long events) {
    static final Totals NONE = new Totals(0, 0);

    Totals plus(Tag tag) {
      return new Totals(rows + tag.rows, events + tag.events);
    }
  }

  HeldWindow(LiveRows<Tag> rows) {
    this.rows = rows;
  }

  void add(LiveBlock block) {
    Tag tag =
        new Tag(
            block.hop(),
            block.partition(),
            block.offset(),
            block.origin(),
            block.run().rows(),
            block.run().events());
    LiveOrigin.Merged merged = tag.origin.merged();
    if (merged != null) {
      incomplete.put(merged, new LiveRows.Tagged<>(tag, block.bytes()));
      swapIfComplete(merged);
    } else if (tag.hop == Hop.ROLLED_UP) {
      rows.add(tag, block.bytes());
      count(tag);
    } else if (!replacedIn(tag.partition).contains(tag.offset)) {
      rows.addReplaceable(tag, block.bytes());
      count(tag);
    }
  }

  void remove(Predicate<LiveOrigin> gone) {
    incomplete.values().removeIf(block -> gone.test(block.tag().origin));
    if (tags.removeIf(tag -> gone.test(tag.origin))) {
      rows.remove(tag -> gone.test(tag.origin));
      recount();
    }
  }

  boolean isEmpty() {
    return tags.isEmpty() && incomplete.isEmpty();
  }

  LiveRows<Tag> rows() {
    return rows;
  }

  RowsSnapshot snapshot(Predicate<LiveOrigin> picked) {
    return rows.snapshot(tag -> picked.test(tag.origin));
  }

  Totals totals() {
    return totals;
  }

  long events(Predicate<LiveOrigin> picked) {
    return tags.stream().filter(tag -> picked.test(tag.origin)).mapToLong(Tag::events).sum();
  }

  /** By partition of the rolled-up topic. */
  Map<Integer, Long> oldestOffsets() {
    return oldestRolledUp;
  }

  @Override
  public void close() {
    rows.close();
  }

  private void swapIfComplete(LiveOrigin.Merged merged) {
    if (incomplete.get(merged).stream().mapToLong(block -> block.tag().events).sum()
        < merged.events()) {
      return;
    }
    List<LiveRows.Tagged<Tag>> siblings = incomplete.removeAll(merged);
    rows.replace(tag -> tag.isReplacedBy(merged), siblings);
    replacedIn(merged.partition()).add(offsets(merged));
    tags.removeIf(tag -> tag.isReplacedBy(merged));
    siblings.forEach(block -> tags.add(block.tag()));
    recount();
  }

  private void count(Tag tag) {
    tags.add(tag);
    totals = totals.plus(tag);
    if (tag.hop == Hop.ROLLED_UP) {
      oldestRolledUp.merge(tag.partition, tag.offset, Math::min);
    }
  }

  private void recount() {
    List<Tag> all = List.copyOf(tags);
    tags.clear();
    oldestRolledUp.clear();
    totals = Totals.NONE;
    all.forEach(this::count);
  }

  private RangeSet<Long> replacedIn(int partition) {
    return replaced.computeIfAbsent(partition, any -> TreeRangeSet.create());
  }

  private static Range<Long> offsets(LiveOrigin.Merged merged) {
    return Range.closed(merged.from(), merged.through());
  }
}
