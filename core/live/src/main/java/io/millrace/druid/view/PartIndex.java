package io.millrace.druid.view;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import io.millrace.columns.Interval;
import io.millrace.columns.ValueType;
import java.util.List;
import java.util.Map;
import org.apache.druid.collections.bitmap.BitmapFactory;
import org.apache.druid.collections.bitmap.RoaringBitmapFactory;
import org.apache.druid.java.util.common.Intervals;
import org.apache.druid.query.OrderBy;
import org.apache.druid.segment.Cursors;
import org.apache.druid.segment.DimensionHandler;
import org.apache.druid.segment.Metadata;
import org.apache.druid.segment.QueryableIndex;
import org.apache.druid.segment.column.BaseColumnHolder;
import org.apache.druid.segment.data.Indexed;
import org.apache.druid.segment.data.ListIndexed;
import org.jspecify.annotations.Nullable;

/** A part as Druid's engines read it. It has every column of its segment, with the same types. */
record PartIndex(Interval interval, SegmentColumns columns, Part part) implements QueryableIndex {
  @Override
  public org.joda.time.Interval getDataInterval() {
    return Intervals.utc(interval.start(), interval.end());
  }

  @Override
  public int getNumRows() {
    return part.rows;
  }

  @Override
  public List<OrderBy> getOrdering() {
    return Cursors.ascendingTimeOrder();
  }

  @Override
  public List<String> getColumnNames() {
    return columns.names();
  }

  @Override
  public Indexed<String> getAvailableDimensions() {
    return new ListIndexed<>(columns.dimensions());
  }

  @Override
  public @Nullable BaseColumnHolder getColumnHolder(String name) {
    ColumnFacts facts = columns.get(name);
    if (facts == null) {
      return null;
    }
    if (facts.type() == ValueType.SPATIAL || facts.type() == ValueType.STATE) {
      return new WrittenView(part, facts);
    }
    return switch (facts.stored()) {
      case NONE, TEXT, TEXTS -> new StringView(part, facts);
      case LONG, FLOAT, DOUBLE -> new NumberView(part, facts);
      case JSON, SKETCH -> new WrittenView(part, facts);
    };
  }

  @Override
  @SuppressWarnings("rawtypes") // So is Druid's interface.
  public Map<String, DimensionHandler> getDimensionHandlers() {
    return Maps.toMap(
        columns.dimensions(),
        name -> requireNonNull(getColumnHolder(name)).getColumnFormat().getColumnHandler(name));
  }

  @Override
  public BitmapFactory getBitmapFactoryForDimensions() {
    return RoaringBitmapFactory.INSTANCE;
  }

  @Override
  public @Nullable Metadata getMetadata() {
    return columns.metadata();
  }

  /** It lasts as long as its snapshot. */
  @Override
  public void close() {}
}
