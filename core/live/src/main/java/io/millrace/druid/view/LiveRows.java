package io.millrace.druid.view;

import io.millrace.columns.EncodedBlock;
import io.millrace.columns.Interval;
import io.millrace.columns.Rows;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/**
 * The blocks of one segment. Their schemas may differ only in which dimensions they have.
 *
 * @param <T> what the caller knows a block by
 */
public final class LiveRows<T> implements AutoCloseable {
  /** The bytes of an {@link EncodedBlock}, and its tag. */
  public record Tagged<T>(T tag, ByteBuffer block) {}

  private final Interval interval;
  private final List<Tagged<T>> blocks = new ArrayList<>();

  LiveRows(Interval interval) {
    this.interval = interval;
  }

  public synchronized void add(T tag, ByteBuffer block) {
    blocks.add(new Tagged<>(tag, block.duplicate()));
  }

  /** Adds a block that is likely to be replaced soon. */
  public void addReplaceable(T tag, ByteBuffer block) {
    add(tag, block);
  }

  /** Removes some blocks and adds others, in one step. */
  public synchronized void replace(Predicate<T> replaced, List<Tagged<T>> others) {
    blocks.removeIf(block -> replaced.test(block.tag()));
    others.forEach(other -> add(other.tag(), other.block()));
  }

  public void remove(Predicate<T> removed) {
    replace(removed, List.of());
  }

  public long events() {
    return snapshot().events();
  }

  public RowsSnapshot snapshot() {
    return snapshot(tag -> true);
  }

  /** A snapshot of only some blocks. */
  public synchronized RowsSnapshot snapshot(Predicate<T> picked) {
    return new RowsSnapshot(
        interval,
        blocks.stream()
            .filter(block -> picked.test(block.tag()))
            .<Rows>map(block -> EncodedBlock.wrap(block.block()))
            .toList());
  }

  @Override
  public synchronized void close() {
    blocks.clear();
  }
}
