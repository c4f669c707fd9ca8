package io.millrace.druid.view;

import com.google.common.base.Preconditions;
import com.google.common.base.Throwables;
import com.google.common.collect.Maps;
import io.millrace.columns.EncodedBlock;
import io.millrace.columns.Interval;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The blocks of one segment. Their schemas may differ only in which dimensions they have.
 *
 * <p>A block goes straight to disk. A snapshot joins the blocks that have come since the last one,
 * and when it closes, small parts are merged in the background. So rows that nobody asks for cost
 * next to nothing.
 *
 * <p>A change that fails changes nothing. It throws {@link IllegalArgumentException} for a bad
 * block, and {@link UncheckedIOException} for a full disk.
 *
 * @param <T> what the caller knows a block by
 */
public final class LiveRows<T> implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(LiveRows.class);

  /** The bytes of an {@link EncodedBlock}, and its tag. */
  public record Tagged<T>(T tag, ByteBuffer block) {}

  private record Merge(Tiers tiers, List<Part> inputs, SegmentColumns columns) {}

  private final Interval interval;
  private final Resources resources;
  private final Merges merges;
  private final Map<StoredBlock, T> tags = new HashMap<>();

  /** The two are kept apart, so that a replacement does not undo the merging of what stays. */
  private final Tiers lasting;

  private final Tiers replaceable;
  private SegmentColumns columns = SegmentColumns.NONE;
  private @Nullable Contents contents;
  private long events;
  private boolean merging;
  private boolean closed;

  LiveRows(Interval interval, Resources resources) {
    this.interval = interval;
    this.resources = resources;
    merges = new Merges(resources);
    lasting = new Tiers(resources);
    replaceable = new Tiers(resources);
  }

  public synchronized void add(T tag, ByteBuffer block) {
    hold(store(List.of(new Tagged<>(tag, block))), lasting);
  }

  /** Adds a block that is likely to be replaced soon. */
  public synchronized void addReplaceable(T tag, ByteBuffer block) {
    hold(store(List.of(new Tagged<>(tag, block))), replaceable);
  }

  /** Removes some blocks and adds others, in one step. */
  public synchronized void replace(Predicate<T> replaced, List<Tagged<T>> others) {
    Set<StoredBlock> gone = tagged(replaced);
    hold(store(others), lasting);
    drop(gone);
  }

  public synchronized void remove(Predicate<T> removed) {
    drop(tagged(removed));
  }

  public synchronized long events() {
    return events;
  }

  /** Druid's name for the type of each column that any block has had, in the file's order. */
  public Map<String, String> types() {
    return columns().types();
  }

  public synchronized RowsSnapshot snapshot() {
    Contents all = contents();
    all.retain();
    return new RowsSnapshot(interval, all, this::mergeSoon);
  }

  /** A snapshot of only some blocks. */
  public synchronized RowsSnapshot snapshot(Predicate<T> picked) {
    return tags.values().stream().allMatch(picked)
        ? snapshot()
        : new RowsSnapshot(interval, contents().only(tagged(picked)::contains), this::mergeSoon);
  }

  /** Snapshots that are open keep their rows. */
  @Override
  public synchronized void close() {
    remove(tag -> true);
    changed();
    closed = true;
  }

  private synchronized SegmentColumns columns() {
    return columns;
  }

  private Set<StoredBlock> tagged(Predicate<T> wanted) {
    return Set.copyOf(Maps.filterValues(tags, wanted::test).keySet());
  }

  /** Writes all the blocks and notes their columns, or does neither. */
  private Map<StoredBlock, T> store(List<Tagged<T>> blocks) {
    Preconditions.checkState(!closed, Shared.CLOSED);
    Map<StoredBlock, T> stored = new LinkedHashMap<>();
    SegmentColumns known = columns;
    try {
      for (Tagged<T> each : blocks) {
        EncodedBlock block = EncodedBlock.wrap(each.block());
        Preconditions.checkArgument(block.size() <= each.block().remaining(), "it is cut short");
        if (block.count() > 0) {
          known = known.with(block);
          stored.put(new StoredBlock(resources, block, each.block()), each.tag());
        }
      }
    } catch (RuntimeException e) {
      stored.keySet().forEach(Shared::release);
      Throwables.throwIfInstanceOf(e, UncheckedIOException.class);
      throw new IllegalArgumentException("cannot take a block of " + interval + ": " + e, e);
    }
    columns = known;
    return stored;
  }

  private void hold(Map<StoredBlock, T> blocks, Tiers tiers) {
    tags.putAll(blocks);
    for (StoredBlock block : blocks.keySet()) {
      tiers.add(block);
      events += block.events;
      changed();
    }
  }

  private void drop(Set<StoredBlock> blocks) {
    lasting.remove(blocks::contains);
    replaceable.remove(blocks::contains);
    for (StoredBlock block : blocks) {
      tags.remove(block);
      events -= block.events;
      block.release();
      changed();
    }
  }

  private Contents contents() {
    Preconditions.checkState(!closed, Shared.CLOSED);
    if (contents == null) {
      contents =
          new Contents(
              resources,
              columns,
              Stream.of(lasting, replaceable).flatMap(tiers -> tiers.parts().stream()).toList());
    }
    return contents;
  }

  private void changed() {
    if (contents != null) {
      contents.release();
      contents = null;
    }
  }

  /** One merge at a time, so that segments take turns at the thread. */
  private void mergeSoon() {
    nextMerge().ifPresent(merge -> resources.merger.execute(() -> run(merge)));
  }

  private synchronized Optional<Merge> nextMerge() {
    for (Tiers tiers : merging ? List.<Tiers>of() : List.of(lasting, replaceable)) {
      List<Part> due = tiers.due(part -> merges.isScattered(part, columns, tiers == lasting));
      if (!due.isEmpty()) {
        merging = true;
        due.forEach(Shared::retain);
        return Optional.of(new Merge(tiers, due, columns));
      }
    }
    return Optional.empty();
  }

  private void run(Merge merge) {
    try {
      Part merged = merges.merge(merge.inputs(), merge.columns(), merge.tiers() == lasting);
      synchronized (this) {
        merge.tiers().swap(merge.inputs(), merged);
        changed();
      }
      merged.release();
    } catch (RuntimeException e) {
      LOG.warn(
          "Live rows of {} stay in small parts until the next query: {}", interval, e.toString());
      return;
    } finally {
      merge.inputs().forEach(Shared::release);
      synchronized (this) {
        merging = false;
      }
    }
    mergeSoon();
  }
}
