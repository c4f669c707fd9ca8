package io.millrace.druid.view;

import com.google.common.base.Suppliers;
import io.millrace.columns.Column;
import io.millrace.columns.Concatenation;
import io.millrace.columns.EncodedBlock;
import io.millrace.columns.Interval;
import io.millrace.columns.NumberColumn;
import io.millrace.columns.Rollup;
import io.millrace.columns.Rows;
import io.millrace.columns.Schema;
import java.lang.ref.SoftReference;
import java.nio.ByteBuffer;
import java.nio.MappedByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Blocks that Druid reads as one index, in order of time. Joining them costs nothing at first,
 * since each column is prepared when a query reads it, and then kept in the scratch file.
 */
final class Part extends Shared {
  /** The blocks as they were added. */
  final List<StoredBlock> members;

  /** The same rows, in fewer blocks if they have been rewritten. */
  final List<StoredBlock> sources;

  final int rows;
  final double load;
  final Interval times;
  private final Resources resources;
  private final Map<Object, Recipe<?>> recipes = new ConcurrentHashMap<>();
  private final Queue<Runnable> cleanUps = new ConcurrentLinkedQueue<>();

  /** With discovered dimensions, each block can have a long schema of its own. */
  private volatile SoftReference<Rows> opened = new SoftReference<>(null);

  private record Recipe<V>(Function<Part, V> maker, Supplier<V> made) {}

  Part(Resources resources, List<StoredBlock> blocks) {
    this(resources, blocks, blocks);
  }

  private Part(Resources resources, List<StoredBlock> members, List<StoredBlock> sources) {
    this.resources = resources;
    this.members = List.copyOf(members);
    this.sources = List.copyOf(sources);
    rows = sources.stream().mapToInt(block -> block.rows).sum();
    load = sources.stream().mapToDouble(block -> block.load).sum();
    times =
        new Interval(
            sources.stream().mapToLong(block -> block.times.start()).min().orElseThrow(),
            sources.stream().mapToLong(block -> block.times.end()).max().orElseThrow());
    members.forEach(Shared::retain);
    sources.forEach(Shared::retain);
  }

  static Part joining(List<Part> parts) {
    return new Part(
        parts.get(0).resources,
        parts.stream().flatMap(part -> part.members.stream()).toList(),
        parts.stream().flatMap(part -> part.sources.stream()).toList());
  }

  /** The same, but the rows are copied to one block, and rolled up if their schema says so. */
  static Part rewriting(List<Part> parts) {
    Part joined = joining(parts);
    try {
      StoredBlock block = joined.resources.build(joined::rewrite);
      Part rewritten = new Part(joined.resources, joined.members, List.of(block));
      block.release();
      return rewritten;
    } finally {
      joined.release();
    }
  }

  /** What is made once for a key. If it fails, the next to ask tries again. */
  @SuppressWarnings("unchecked") // A key always has the same maker.
  <V> V prepared(Object key, Function<Part, V> maker) {
    return (V)
        recipes
            .computeIfAbsent(
                key, absent -> new Recipe<>(maker, Suppliers.memoize(() -> make(maker))))
            .made()
            .get();
  }

  /** Prepares what it can of all that another part has been asked for. */
  void prepareLike(Part other) {
    other.recipes.forEach(
        (key, recipe) -> {
          try {
            prepared(key, recipe.maker());
          } catch (RuntimeException ignored) {
            // A query that needs it will try again, and report the cause.
          }
        });
  }

  /** Has a column's values, in order of time, made into something. */
  <V> V build(ColumnFacts column, Function<Column, V> builder) {
    PackedNumbers order = prepared(Part.class, part -> part.build(part::orderOfTime));
    return build(() -> builder.apply(column.in(open()).select(order.toInts())));
  }

  <V> V build(Supplier<V> work) {
    return resources.build(work);
  }

  /** Room in the scratch file, for as long as this part lasts. */
  Scratch.Extent keep(ByteBuffer bytes) {
    Scratch.Extent extent = resources.scratch.write(bytes);
    cleanUps.add(extent::free);
    return extent;
  }

  /** The same in a file of its own, which is mapped. */
  ByteBuffer map(List<byte[]> pieces) {
    MappedByteBuffer mapped = resources.scratch.map(pieces);
    cleanUps.add(() -> resources.scratch.unmap(mapped));
    return mapped;
  }

  /** The same on the heap, while there is room. */
  <V> ReadCache.Slot<V> cached(int size, Supplier<V> reader) {
    ReadCache.Slot<V> slot = resources.cache.slot(size, reader);
    cleanUps.add(slot::drop);
    return slot;
  }

  @Override
  void free() {
    cleanUps.forEach(Runnable::run);
    members.forEach(Shared::release);
    sources.forEach(Shared::release);
  }

  /** A cancelled query may still be at work when its snapshot closes. */
  private <V> V make(Function<Part, V> maker) {
    retain();
    try {
      return maker.apply(this);
    } finally {
      release();
    }
  }

  private Rows open() {
    Rows all = opened.get();
    if (all == null) {
      List<Rows> blocks = sources.stream().map(StoredBlock::open).toList();
      all = blocks.size() == 1 ? blocks.get(0) : new Concatenation(blocks);
      opened = new SoftReference<>(all);
    }
    return all;
  }

  private StoredBlock rewrite() {
    ByteBuffer bytes = ByteBuffer.wrap(EncodedBlock.encode(Rollup.merge(open())));
    return new StoredBlock(resources, EncodedBlock.wrap(bytes), bytes);
  }

  private PackedNumbers orderOfTime() {
    return new PackedNumbers(this, ((NumberColumn) open().column(Schema.TIME)).order());
  }
}
