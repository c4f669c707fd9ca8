package io.millrace.druid.view;

import com.google.common.primitives.Ints;
import io.millrace.columns.TextColumn;
import io.millrace.columns.Texts;
import io.millrace.segment.MultiValueStrings;
import io.millrace.segment.SegmentPieces;
import java.nio.ByteBuffer;
import java.util.stream.IntStream;
import org.apache.druid.collections.bitmap.RoaringBitmapFactory;
import org.apache.druid.query.monomorphicprocessing.RuntimeShapeInspector;
import org.apache.druid.segment.column.BaseColumn;
import org.apache.druid.segment.column.ColumnIndexSupplier;
import org.apache.druid.segment.column.StringUtf8DictionaryEncodedColumn;
import org.apache.druid.segment.data.ColumnarInts;
import org.apache.druid.segment.data.ColumnarMultiInts;
import org.apache.druid.segment.data.GenericIndexed;
import org.apache.druid.segment.data.Indexed;
import org.apache.druid.segment.data.IndexedInts;
import org.apache.druid.segment.serde.NoIndexesColumnIndexSupplier;
import org.jspecify.annotations.Nullable;

/** Strings and multi-value strings, and the auto columns that hold only strings. */
final class StringView extends ColumnView {
  /** The offsets are those of {@link MultiValueStrings}, if any row of the part has a list. */
  private record Prepared(
      SortedStrings dictionary, PackedNumbers ids, @Nullable PackedNumbers offsets) {}

  private record BitmapsOf(Object form) {}

  StringView(Part part, ColumnFacts facts) {
    super(part, facts);
  }

  @Override
  public BaseColumn getColumn() {
    Prepared column = prepared(part, facts);
    boolean lists = getCapabilities().hasMultipleValues().isTrue();
    return new StringUtf8DictionaryEncodedColumn(
        lists ? null : new Ids(column.ids(), 0, part.rows),
        lists ? new IdLists(column, part.rows) : null,
        column.dictionary(),
        RoaringBitmapFactory.INSTANCE);
  }

  @Override
  public ColumnIndexSupplier getIndexSupplier() {
    return getCapabilities().hasBitmapIndexes()
        ? new StringIndexes(prepared(part, facts).dictionary(), () -> bitmaps(part, facts))
        : NoIndexesColumnIndexSupplier.getInstance();
  }

  private static Prepared prepared(Part of, ColumnFacts facts) {
    return of.prepared(
        facts.form(), part -> part.build(facts, column -> prepare(part, (TextColumn) column)));
  }

  private static Prepared prepare(Part part, TextColumn column) {
    Texts texts = column.texts();
    MultiValueStrings lists =
        IntStream.range(1, texts.size()).anyMatch(texts::isMultiValue)
            ? MultiValueStrings.of(column)
            : null;
    TextColumn sorted = (lists == null ? column : lists.values()).sorted();
    int[] ids = sorted.ids();
    boolean hasNull = Ints.contains(ids, Texts.NULL);
    for (int at = 0; !hasNull && at < ids.length; at++) {
      ids[at]--;
    }
    return new Prepared(
        new SortedStrings(part, sorted.texts(), hasNull),
        new PackedNumbers(part, ids),
        lists == null ? null : new PackedNumbers(part, lists.offsets()));
  }

  private static PackedBytes bitmaps(Part of, ColumnFacts facts) {
    return of.prepared(
        new BitmapsOf(facts.form()),
        part -> {
          Prepared column = prepared(part, facts);
          return part.build(() -> index(part, column));
        });
  }

  private static PackedBytes index(Part part, Prepared column) {
    PackedNumbers offsets = column.offsets();
    byte[] written =
        SegmentPieces.bitmaps(
            column.ids().toInts(),
            column.dictionary().size(),
            offsets == null ? null : offsets.toInts());
    Indexed<ByteBuffer> bitmaps =
        GenericIndexed.read(ByteBuffer.wrap(written), GenericIndexed.UTF8_STRATEGY, null)
            .singleThreaded();
    return new PackedBytes(part, bitmaps.size(), bitmaps::get);
  }

  /** A range of ids: a whole column, or one row's list. */
  private record Ids(PackedNumbers ids, int first, int size) implements ColumnarInts {
    @Override
    public int get(int index) {
      return (int) ids.get(first + index);
    }

    @Override
    public void get(int[] out, int start, int length) {
      get(out, 0, start, length);
    }

    @Override
    public void get(int[] out, int offset, int start, int length) {
      ids.get(out, offset, first + start, length);
    }

    @Override
    public void get(int[] out, int[] indexes, int length) {
      if (first == 0) {
        ids.get(out, indexes, length);
      } else {
        ColumnarInts.super.get(out, indexes, length);
      }
    }

    @Override
    public void inspectRuntimeShape(RuntimeShapeInspector inspector) {}

    @Override
    public void close() {}
  }

  private static final class IdLists extends Computed<IndexedInts> implements ColumnarMultiInts {
    private final Prepared column;
    private final int rows;

    IdLists(Prepared column, int rows) {
      this.column = column;
      this.rows = rows;
    }

    @Override
    public int size() {
      return rows;
    }

    @Override
    public IndexedInts get(int row) {
      PackedNumbers offsets = column.offsets();
      if (offsets == null) {
        return new Ids(column.ids(), row, 1);
      }
      int first = (int) offsets.get(row);
      return new Ids(column.ids(), first, (int) offsets.get(row + 1) - first);
    }

    @Override
    public IndexedInts getUnshared(int row) {
      return get(row);
    }

    @Override
    public void close() {}
  }
}
