package io.millrace.segment;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import com.google.common.collect.Interner;
import com.google.common.collect.Interners;
import io.millrace.columns.Metric;
import io.millrace.columns.NestedValue;
import io.millrace.columns.Rows;
import io.millrace.columns.Schema;
import io.millrace.columns.StoredType;
import io.millrace.columns.TextColumn;
import io.millrace.columns.Texts;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Tells which types a segment of some blocks would have, without writing it. It reads a block only
 * the first time that it is given that object.
 */
public final class StoredTypes {
  /** Nearly all blocks of a stream have the same. */
  private final Interner<List<StoredType>> alike = Interners.newWeakInterner();

  private final LoadingCache<Rows, List<StoredType>> known =
      CacheBuilder.newBuilder().weakKeys().build(CacheLoader.from(this::read));
  private final Cache<Metric, StoredType> ofStates =
      CacheBuilder.newBuilder().maximumSize(10_000).build();

  /** By name, without the time. */
  public Map<String, StoredType> of(List<Rows> blocks) {
    Map<String, StoredType> types = new LinkedHashMap<>();
    // A dimension that only a later block has still comes before the metrics.
    Map<String, StoredType> metrics = new LinkedHashMap<>();
    for (Rows block : blocks) {
      int index = Schema.FIRST_DIMENSION;
      for (StoredType type : known.getUnchecked(block)) {
        (block.schema().isKey(index) ? types : metrics)
            .merge(block.schema().name(index++), type, StoredTypes::together);
      }
    }
    types.putAll(metrics);
    return types;
  }

  /** Within one segment, an auto column of both strings and numbers keeps each as it is. */
  private static StoredType together(StoredType one, StoredType other) {
    StoredType both = one.or(other);
    return both == StoredType.TEXT && (one.isNumber() || other.isNumber()) ? StoredType.JSON : both;
  }

  private List<StoredType> read(Rows block) {
    return alike.intern(
        IntStream.range(Schema.FIRST_DIMENSION, block.schema().columnCount())
            .mapToObj(index -> type(block, index))
            .toList());
  }

  private StoredType type(Rows block, int index) {
    Schema schema = block.schema();
    return switch (schema.type(index)) {
      case LONG, FLOAT, DOUBLE, SPATIAL -> StoredType.of(schema.type(index));
      case STRING -> {
        Texts texts = ((TextColumn) block.column(index)).texts();
        yield IntStream.range(0, texts.size()).anyMatch(texts::isMultiValue)
            ? StoredType.TEXTS
            : StoredType.TEXT;
      }
      case NESTED ->
          NestedColumnFile.type(
              schema.dimension(index),
              NestedValue.withOneNumberType((TextColumn) block.column(index)).texts());
      case STATE ->
          ofStates
              .asMap()
              .computeIfAbsent(
                  schema.metric(index),
                  same -> ColumnFile.of(schema, index, block.slice(0, 1).column(index)).type());
    };
  }
}
