package io.millrace.druid.view;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Preconditions;
import com.google.common.base.Suppliers;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import io.millrace.columns.Metric;
import io.millrace.columns.Rows;
import io.millrace.columns.Schema;
import io.millrace.columns.StoredType;
import io.millrace.druid.extension.DruidExtensions;
import io.millrace.segment.SegmentPieces;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.druid.segment.Metadata;
import org.jspecify.annotations.Nullable;

/** The columns that the blocks of a segment have had between them. */
final class SegmentColumns {
  static final SegmentColumns NONE = new SegmentColumns(null, Map.of());

  /** That of the first block. */
  private final @Nullable Schema schema;

  private final Map<String, ColumnFacts> byName;
  private final List<String> dimensions;
  private final List<String> names;
  private final Supplier<Optional<Metadata>> metadata = Suppliers.memoize(this::readMetadata);

  private SegmentColumns(@Nullable Schema schema, Map<String, ColumnFacts> byName) {
    this.schema = schema;
    this.byName = byName;
    dimensions = byName.keySet().stream().filter(name -> named(name).dimension() != null).toList();
    names =
        schema == null
            ? List.of()
            : Stream.concat(dimensions.stream(), schema.metrics().stream().map(Metric::name))
                .toList();
  }

  /** Throws {@link IllegalArgumentException} if the block could not be in the same file. */
  SegmentColumns with(Rows block) {
    Schema own = block.schema();
    Preconditions.checkArgument(
        schema == null
            || (own.metrics().equals(schema.metrics()) && own.rollup() == schema.rollup()),
        "its metrics or roll-up are not those of the segment");
    Map<String, ColumnFacts> next =
        new LinkedHashMap<>(Maps.transformValues(byName, ColumnFacts::withNulls));
    for (int index = 0; index < own.columnCount(); index++) {
      if (index != Schema.EVENTS) {
        next.put(own.name(index), before(own, index).with(block, index));
      }
    }
    return next.equals(byName) ? this : new SegmentColumns(requireNonNullElse(schema, own), next);
  }

  @Nullable ColumnFacts get(String name) {
    return byName.get(name);
  }

  List<String> dimensions() {
    return dimensions;
  }

  /** The dimensions and then the metrics, without the time. */
  List<String> names() {
    return names;
  }

  boolean rollUp() {
    return schema != null && schema.rollup();
  }

  /** Druid's name for the type of each column, the time's first. */
  Map<String, String> types() {
    return schema == null
        ? Map.of()
        : Maps.toMap(
            Iterables.concat(List.of(Schema.TIME_NAME), names),
            name -> named(name).capabilities().toColumnType().asTypeString());
  }

  Map<String, StoredType> storedTypes() {
    return Maps.toMap(names, name -> named(name).stored());
  }

  @Nullable Metadata metadata() {
    return metadata.get().orElse(null);
  }

  private ColumnFacts named(String name) {
    return requireNonNull(byName.get(name));
  }

  /** What was known of a column of a new block. */
  private ColumnFacts before(Schema own, int index) {
    ColumnFacts known = byName.get(own.name(index));
    if (known == null) {
      ColumnFacts fresh = ColumnFacts.of(own, index);
      return schema == null ? fresh : fresh.withNulls();
    }
    Preconditions.checkArgument(
        index == Schema.TIME || !own.isKey(index) || own.dimension(index).equals(known.dimension()),
        "its dimension %s is not of the same type as the segment's",
        known.name());
    return known;
  }

  private Optional<Metadata> readMetadata() {
    try {
      return Optional.of(
          DruidExtensions.mapper()
              .readValue(SegmentPieces.metadata(requireNonNull(schema)), Metadata.class));
    } catch (IOException e) {
      // Druid also opens a file without its metadata if that names an unknown aggregator.
      return Optional.empty();
    }
  }
}
