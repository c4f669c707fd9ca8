package io.millrace.partition;

import com.google.common.collect.Comparators;
import com.google.common.collect.Iterables;
import com.google.common.hash.Hashing;
import io.millrace.columns.Block;
import io.millrace.columns.Json;
import io.millrace.columns.Partitioning;
import io.millrace.columns.Rollup;
import io.millrace.segment.Shard;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntUnaryOperator;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Which shard of an interval each row belongs to. */
sealed interface RowShards {
  int count();

  IntUnaryOperator bucketOfRow(Block block, PartitionKeys keys);

  /** Null if Druid could not be told anything true about it. */
  @Nullable Shard shard(int bucket, boolean prunable);

  static RowShards of(Partitioning partitioning, int rowsPerSegment, Supplier<KeySample> sampler) {
    if (partitioning instanceof Partitioning.Hashed hashed && hashed.shards() > 0) {
      return new ByHash(hashed.dimensions(), hashed.shards());
    }
    KeySample sample = sampler.get();
    int count = (int) Math.max(1, Math.ceil(sample.storedRows() / rowsPerSegment));
    return partitioning instanceof Partitioning.Ranged ranged
        ? ByRange.cut(ranged, sample, count)
        : new ByHash(partitioning.dimensions(), count);
  }

  /**
   * Druid's hash: of the JSON of the values. With no dimensions named, Millrace's own of the whole
   * key.
   */
  record ByHash(List<String> dimensions, int count) implements RowShards {
    @Override
    public IntUnaryOperator bucketOfRow(Block block, PartitionKeys keys) {
      if (dimensions.isEmpty()) {
        long[] hashes = Rollup.keyHashes(block);
        return row -> Math.floorMod(hashes[row], count);
      }
      Map<List<List<String>>, Integer> known = new HashMap<>();
      return row ->
          known.computeIfAbsent(
              keys.of(row),
              key ->
                  Math.abs(Hashing.murmur3_32_fixed().hashBytes(Json.write(key)).asInt() % count));
    }

    @Override
    public Shard shard(int bucket, boolean prunable) {
      return new Shard.Hashed(bucket, count, dimensions, prunable && !dimensions.isEmpty());
    }
  }

  /** Each bound is the first tuple of a bucket, from the second on. */
  record ByRange(Partitioning.Ranged spec, List<List<@Nullable String>> bounds)
      implements RowShards {
    private static final Comparator<Iterable<@Nullable String>> ORDER =
        Comparators.lexicographical(Comparator.nullsFirst(Comparator.<String>naturalOrder()));

    static ByRange cut(Partitioning.Ranged spec, KeySample sample, int count) {
      List<List<@Nullable String>> sorted =
          sample.keys().stream().map(ByRange::tuple).sorted(ORDER).toList();
      return new ByRange(
          spec,
          IntStream.range(1, count)
              .mapToObj(bucket -> sorted.get((int) ((long) bucket * sorted.size() / count)))
              .filter(bound -> !bound.equals(sorted.get(0)))
              .distinct()
              .toList());
    }

    @Override
    public int count() {
      return bounds.size() + 1;
    }

    @Override
    public IntUnaryOperator bucketOfRow(Block block, PartitionKeys keys) {
      return row -> Math.abs(Collections.binarySearch(bounds, tuple(keys.of(row)), ORDER) + 1);
    }

    @Override
    public @Nullable Shard shard(int bucket, boolean prunable) {
      return prunable
          ? new Shard.Ranged(
              bucket,
              spec.dimensions(),
              bucket == 0 ? null : bounds.get(bucket - 1),
              bucket == bounds.size() ? null : bounds.get(bucket),
              spec.single())
          : null;
    }

    private static List<@Nullable String> tuple(List<List<String>> key) {
      return key.stream()
          .<@Nullable String>map(values -> Iterables.getFirst(values, null))
          .toList();
    }
  }
}
