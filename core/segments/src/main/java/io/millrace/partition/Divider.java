package io.millrace.partition;

import com.google.common.math.LongMath;
import io.millrace.columns.Block;
import io.millrace.columns.Concatenation;
import io.millrace.columns.EncodedBlock;
import io.millrace.columns.Partitioning;
import io.millrace.columns.Rollup;
import io.millrace.columns.Rows;
import io.millrace.columns.TooLargeException;
import io.millrace.segment.Shard;
import java.io.IOException;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes the segments of one interval from all of its rows, so that no key is in two of them. */
public record Divider(ScratchFile scratch, MemoryBudget budget, int rowsPerSegment, Target target) {
  /**
   * Dealing to more hands at once would make a number of blocks that grows with the square of the
   * rows.
   */
  private static final int MAX_RANGES = 64;

  /** Each round of dealing takes this many more bits of a key's hash. */
  private static final int BITS_PER_ROUND = 12;

  /** Decoded, a cell takes up to eight bytes, however few it took in its block. */
  private static final int BYTES_PER_CELL = 4;

  /** Takes each segment's rows. */
  public interface Target {
    /** If it throws {@link TooLargeException}, the same rows come again in smaller segments. */
    void write(Rows sorted, @Nullable Shard shard) throws IOException;
  }

  /** With no partitioning, the segments are as few as the row limit allows. */
  public void divide(List<EncodedBlock> blocks, @Nullable Partitioning partitioning)
      throws IOException {
    if (partitioning == null) {
      writeShard(blocks, null, rowsPerSegment);
      return;
    }
    RowShards buckets =
        RowShards.of(partitioning, rowsPerSegment, () -> sample(blocks, partitioning));
    AtomicBoolean prunable = new AtomicBoolean(true);
    List<List<EncodedBlock>> dealt =
        deal(
            blocks,
            buckets.count(),
            block -> {
              PartitionKeys keys = new PartitionKeys(block, partitioning.dimensions());
              prunable.compareAndSet(true, keys.arePrunable());
              return buckets.bucketOfRow(block, keys);
            });
    for (int bucket = 0; bucket < dealt.size(); bucket++) {
      if (!dealt.get(bucket).isEmpty()) {
        writeShard(dealt.get(bucket), buckets.shard(bucket, prunable.get()), Integer.MAX_VALUE);
      }
    }
  }

  private static KeySample sample(List<EncodedBlock> blocks, Partitioning partitioning) {
    KeySample sample = new KeySample(partitioning.dimensions());
    blocks.forEach(block -> sample.add(Block.of(block)));
    return sample;
  }

  private void writeShard(List<EncodedBlock> blocks, @Nullable Shard shard, int maxRows)
      throws IOException {
    if (!blocks.get(0).schema().rollup()) {
      writeDistinct(new Concatenated(blocks), shard, maxRows);
      return;
    }
    // One sort rolls up what is sure to become one segment. Anything larger is merged first.
    long rows = blocks.stream().mapToLong(Rows::count).sum();
    if (rows > Math.min(maxRows, budget.rows()) || !tryWrite(blocks, shard)) {
      writeDistinct(new Concatenated(merged(blocks, Long.SIZE - BITS_PER_ROUND)), shard, maxRows);
    }
  }

  /**
   * Blocks in which each key occurs once, made by merging the rows of one range of hashes at a
   * time.
   */
  private List<EncodedBlock> merged(List<EncodedBlock> blocks, int shift) {
    long groups = blocks.stream().mapToLong(Divider::weight).sum() / budget.groupBytes();
    if (groups < 2 || shift < 0 || blocks.stream().mapToLong(Rows::count).sum() == 1) {
      return List.of(scratch.keep(Rollup.merge(new Concatenation(blocks))));
    }
    int ranges = (int) Math.min(MAX_RANGES, 1 + groups);
    return deal(
            blocks,
            ranges,
            block -> {
              long[] hashes = Rollup.keyHashes(block);
              return row -> (int) (hashes[row] >>> shift & (1 << BITS_PER_ROUND) - 1) % ranges;
            })
        .stream()
        .filter(range -> !range.isEmpty())
        .flatMap(range -> merged(range, shift - BITS_PER_ROUND).stream())
        .toList();
  }

  /** Cuts rows that need not meet into even segments that fit. */
  private void writeDistinct(Concatenated rows, @Nullable Shard shard, long maxRows)
      throws IOException {
    long count = rows.count();
    long segments = LongMath.divide(count, Math.min(maxRows, budget.rows()), RoundingMode.CEILING);
    for (long segment = 0; segment < segments; segment++) {
      Concatenated part = rows.range(count * segment / segments, count * (segment + 1) / segments);
      if (!tryWrite(part.parts, shard)) {
        writeDistinct(part, shard, (part.count() + 1) / 2);
      }
    }
  }

  private boolean tryWrite(List<? extends Rows> parts, @Nullable Shard shard) throws IOException {
    try {
      budget.build(parts, sorted -> target.write(sorted, shard));
      return true;
    } catch (TooLargeException e) {
      if (parts.size() == 1 && parts.get(0).count() == 1) {
        throw e;
      }
      return false;
    }
  }

  private List<List<EncodedBlock>> deal(
      List<EncodedBlock> blocks, int hands, Function<Block, IntUnaryOperator> handOfRow) {
    List<List<EncodedBlock>> dealt =
        Stream.<List<EncodedBlock>>generate(ArrayList::new).limit(hands).toList();
    for (int from = 0, to; from < blocks.size(); from = to) {
      long weight = 0;
      for (to = from; to < blocks.size() && weight < budget.groupBytes(); to++) {
        weight += weight(blocks.get(to));
      }
      Block group = Block.of(new Concatenation(blocks.subList(from, to)));
      List<Rows> parts = group.split(hands, handOfRow.apply(group));
      if (hands == 1) {
        dealt.get(0).addAll(blocks.subList(from, to));
      } else {
        IntStream.range(0, hands)
            .filter(hand -> parts.get(hand).count() > 0)
            .forEach(hand -> dealt.get(hand).add(scratch.keep(parts.get(hand))));
      }
    }
    return dealt;
  }

  private static long weight(EncodedBlock block) {
    return Math.max(
        block.size(), (long) BYTES_PER_CELL * block.count() * block.schema().columnCount());
  }

  /** Rows one after another, which may be too many to count in an int. */
  private record Concatenated(List<? extends Rows> parts) {
    long count() {
      return parts.stream().mapToLong(Rows::count).sum();
    }

    Concatenated range(long from, long to) {
      List<Rows> inside = new ArrayList<>();
      long start = 0;
      for (Rows part : parts) {
        long first = Math.max(from, start);
        long end = Math.min(to, start + part.count());
        if (first < end) {
          inside.add(part.slice((int) (first - start), (int) (end - start)));
        }
        start += part.count();
      }
      return new Concatenated(inside);
    }
  }
}
