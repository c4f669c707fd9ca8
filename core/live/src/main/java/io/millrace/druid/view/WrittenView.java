package io.millrace.druid.view;

import com.google.common.primitives.Bytes;
import io.millrace.columns.StoredColumn;
import io.millrace.druid.extension.DruidExtensions;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.druid.segment.column.BaseColumn;
import org.apache.druid.segment.column.BaseColumnHolder;
import org.apache.druid.segment.column.ColumnConfig;
import org.apache.druid.segment.column.ColumnDescriptor;
import org.apache.druid.segment.column.ColumnIndexSupplier;
import org.apache.druid.segment.file.SegmentFileMapper;
import org.jspecify.annotations.Nullable;

/** Nested values, points and states: the column is written as for a file, and Druid reads that. */
final class WrittenView extends ColumnView {
  /** A scan in order of time holds the columns of all parts at once, so large ones are mapped. */
  private static final int MOST_ON_HEAP = 128 << 10;

  WrittenView(Part part, ColumnFacts facts) {
    super(part, facts);
  }

  static BaseColumnHolder read(StoredColumn.Serialized column) {
    return Layout.of(column).read(joined(pieces(column)));
  }

  @Override
  public BaseColumn getColumn() {
    return written().getColumn();
  }

  @Override
  public ColumnIndexSupplier getIndexSupplier() {
    return written().getIndexSupplier();
  }

  private BaseColumnHolder written() {
    part.checkHeld();
    return prepared(part, facts).get();
  }

  private static ReadCache.Slot<BaseColumnHolder> prepared(Part of, ColumnFacts facts) {
    return of.prepared(
        facts.form(), part -> part.build(facts, values -> keep(part, facts.write(values))));
  }

  private static ReadCache.Slot<BaseColumnHolder> keep(Part part, StoredColumn.Serialized column) {
    Layout layout = Layout.of(column);
    List<byte[]> pieces = pieces(column);
    if (pieces.stream().mapToLong(piece -> piece.length).sum() > MOST_ON_HEAP) {
      ByteBuffer mapped = part.map(pieces);
      return part.cached(0, () -> layout.read(mapped));
    }
    Scratch.Extent extent = part.keep(joined(pieces));
    return part.cached(extent.size(), () -> layout.read(extent.read(0, extent.size())));
  }

  private static List<byte[]> pieces(StoredColumn.Serialized column) {
    return Stream.concat(Stream.of(column.data()), column.extras().values().stream()).toList();
  }

  private static ByteBuffer joined(List<byte[]> pieces) {
    return ByteBuffer.wrap(Bytes.concat(pieces.toArray(byte[][]::new)));
  }

  private record Span(int start, int length) {}

  /** Where the pieces of a column are once they have been joined. */
  private record Layout(byte[] descriptor, int dataBytes, Map<String, Span> extras) {
    static Layout of(StoredColumn.Serialized column) {
      Map<String, Span> extras = new HashMap<>();
      int start = column.data().length;
      for (Map.Entry<String, byte[]> extra : column.extras().entrySet()) {
        extras.put(extra.getKey(), new Span(start, extra.getValue().length));
        start += extra.getValue().length;
      }
      return new Layout(column.descriptor(), column.data().length, extras);
    }

    BaseColumnHolder read(ByteBuffer bytes) {
      try {
        return DruidExtensions.mapper()
            .readValue(descriptor, ColumnDescriptor.class)
            .read(bytes.slice(0, dataBytes), ColumnConfig.DEFAULT, new Extras(bytes, extras), null);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  private record Extras(ByteBuffer bytes, Map<String, Span> spans) implements SegmentFileMapper {
    @Override
    public Set<String> getInternalFilenames() {
      return spans.keySet();
    }

    @Override
    public @Nullable ByteBuffer mapFile(String name) {
      Span span = spans.get(name);
      return span == null ? null : bytes.slice(span.start(), span.length());
    }

    @Override
    public void close() {}
  }
}
