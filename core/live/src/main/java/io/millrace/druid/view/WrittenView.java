package io.millrace.druid.view;

import com.google.common.base.Suppliers;
import com.google.common.collect.Maps;
import io.millrace.columns.StoredColumn;
import io.millrace.columns.StoredType;
import io.millrace.druid.extension.DruidExtensions;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.druid.segment.column.BaseColumn;
import org.apache.druid.segment.column.BaseColumnHolder;
import org.apache.druid.segment.column.ColumnConfig;
import org.apache.druid.segment.column.ColumnDescriptor;
import org.apache.druid.segment.column.ColumnIndexSupplier;
import org.apache.druid.segment.file.SegmentFileMapper;
import org.jspecify.annotations.Nullable;

/** Nested values, points and states: the column is written as for a file, and Druid reads that. */
final class WrittenView extends ColumnView {
  /** A cursor holds on to it, in case it is too large to stay in the cache. */
  private final Supplier<BaseColumnHolder> written;

  WrittenView(Part part, ColumnFacts facts) {
    super(part, facts);
    written = Suppliers.memoize(() -> prepared(part, facts).get());
  }

  static BaseColumnHolder read(StoredColumn.Serialized column) {
    try {
      return DruidExtensions.mapper()
          .readValue(column.descriptor(), ColumnDescriptor.class)
          .read(
              ByteBuffer.wrap(column.data()),
              ColumnConfig.DEFAULT,
              new Extras(column.extras()),
              null);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public BaseColumn getColumn() {
    return written.get().getColumn();
  }

  @Override
  public ColumnIndexSupplier getIndexSupplier() {
    return written.get().getIndexSupplier();
  }

  private static ReadCache.Slot<BaseColumnHolder> prepared(Part of, ColumnFacts facts) {
    return of.prepared(
        facts.form(), part -> part.build(facts, values -> keep(part, facts.write(values))));
  }

  private static ReadCache.Slot<BaseColumnHolder> keep(Part part, StoredColumn.Serialized column) {
    byte[] descriptor = column.descriptor();
    StoredType type = column.type();
    Scratch.Extent data = part.keep(ByteBuffer.wrap(column.data()));
    Map<String, Scratch.Extent> extras =
        Map.copyOf(
            Maps.transformValues(column.extras(), extra -> part.keep(ByteBuffer.wrap(extra))));
    return part.cached(
        data.size() + extras.values().stream().mapToInt(Scratch.Extent::size).sum(),
        () ->
            read(
                new StoredColumn.Serialized(
                    descriptor,
                    bytes(data),
                    Map.copyOf(Maps.transformValues(extras, WrittenView::bytes)),
                    type)));
  }

  private static byte[] bytes(Scratch.Extent extent) {
    return extent.read(0, extent.size()).array();
  }

  private record Extras(Map<String, byte[]> byName) implements SegmentFileMapper {
    @Override
    public Set<String> getInternalFilenames() {
      return byName.keySet();
    }

    @Override
    public @Nullable ByteBuffer mapFile(String name) {
      byte[] bytes = byName.get(name);
      return bytes == null ? null : ByteBuffer.wrap(bytes);
    }

    @Override
    public void close() {}
  }
}
