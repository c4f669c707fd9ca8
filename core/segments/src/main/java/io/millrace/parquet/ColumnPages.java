package io.millrace.parquet;

import static java.util.Objects.requireNonNullElse;

import io.millrace.columns.Column;
import io.millrace.columns.NumberColumn;
import io.millrace.columns.TextColumn;
import io.millrace.columns.Texts;
import io.millrace.segment.MultiValueStrings;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.bytes.HeapByteBufferAllocator;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.column.values.rle.RunLengthBitPackingHybridEncoder;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.jspecify.annotations.Nullable;

/**
 * One column of one row group. Parquet's own column writer would look each value up in a new
 * dictionary, where a text column has its ids already.
 */
final class ColumnPages {
  private static final int PAGE_ROWS = 1 << 16;
  private static final int PAGE_BYTES = 1 << 20;
  private static final int MAX_DICTIONARY_BYTES = 2 << 20;

  private final ColumnDescriptor leaf;
  private final PageSpill spill;
  private final List<Page> pages = new ArrayList<>();
  private @Nullable Page dictionary;

  private record Page(
      PageSpill.Kept bytes, int values, int rows, Encoding encoding, Statistics<?> range) {}

  ColumnPages(ColumnDescriptor leaf, Column column, PageSpill spill) throws IOException {
    this.leaf = leaf;
    this.spill = spill;
    if (column instanceof NumberColumn numbers) {
      for (int from = 0; from < numbers.values().length; from += PAGE_ROWS) {
        addNumbers(numbers, from, Math.min(numbers.values().length, from + PAGE_ROWS));
      }
    } else if (leaf.getMaxRepetitionLevel() > 0) {
      MultiValueStrings elements = MultiValueStrings.of((TextColumn) column);
      addTexts(elements.values(), elements.offsets().length - 1, row -> elements.offsets()[row]);
    } else {
      TextColumn texts = (TextColumn) column;
      addTexts(texts, texts.ids().length, row -> row);
    }
  }

  void writeTo(ParquetFileWriter file) throws IOException {
    file.startColumn(
        leaf, pages.stream().mapToLong(Page::values).sum(), CompressionCodecName.SNAPPY);
    if (dictionary != null) {
      file.writeDictionaryPage(
          new DictionaryPage(
              spill.read(dictionary.bytes),
              dictionary.bytes.plainLength(),
              dictionary.values,
              Encoding.PLAIN));
    }
    for (Page page : pages) {
      file.writeDataPage(
          page.values,
          page.bytes.plainLength(),
          spill.read(page.bytes),
          page.range,
          page.rows,
          Encoding.RLE,
          Encoding.RLE,
          page.encoding);
    }
    file.endColumn();
  }

  private void addNumbers(NumberColumn column, int from, int to) throws IOException {
    PrimitiveTypeName type = leaf.getPrimitiveType().getPrimitiveTypeName();
    RunLengthBitPackingHybridEncoder present = encoder(1);
    ByteBuffer values = littleEndian(Long.BYTES * (to - from));
    Statistics<?> range =
        type == PrimitiveTypeName.INT64 ? Statistics.createStats(leaf.getPrimitiveType()) : null;
    for (int row = from; row < to; row++) {
      boolean isNull = column.nulls().get(row);
      present.writeInt(isNull ? 0 : 1);
      if (isNull) {
        continue;
      }
      long bits = column.values()[row];
      if (type == PrimitiveTypeName.FLOAT) {
        values.putFloat((float) Double.longBitsToDouble(bits));
      } else {
        values.putLong(bits);
      }
      if (range != null) {
        range.updateStats(bits);
      }
    }
    if (range != null) {
      range.incrementNumNulls(column.nulls().get(from, to).cardinality());
    }
    BytesInput page = BytesInput.concat(sized(present), BytesInput.from(values.flip()));
    pages.add(
        new Page(
            spill.keep(page),
            to - from,
            to - from,
            Encoding.PLAIN,
            requireNonNullElse(range, unknownRange())));
  }

  /** Row {@code r} has the values from {@code start(r)} to {@code start(r + 1)}. */
  private void addTexts(TextColumn column, int rows, IntUnaryOperator start) throws IOException {
    Texts texts = column.texts();
    if (texts.size() > 1
        && Arrays.stream(texts.lengths()).asLongStream().map(length -> length + Integer.BYTES).sum()
            <= MAX_DICTIONARY_BYTES) {
      int[] entries = IntStream.range(1, texts.size()).toArray();
      dictionary =
          new Page(
              spill.keep(plain(texts, entries, 0, entries.length)),
              entries.length,
              0,
              Encoding.PLAIN,
              unknownRange());
    }
    for (int from = 0, to = 0; from < rows; from = to) {
      for (long bytes = 0; to < rows && to - from < PAGE_ROWS && bytes < PAGE_BYTES; to++) {
        for (int at = start.applyAsInt(to);
            dictionary == null && at < start.applyAsInt(to + 1);
            at++) {
          bytes += texts.lengths()[column.ids()[at]];
        }
      }
      int first = start.applyAsInt(from);
      int end = start.applyAsInt(to);
      BytesInput page =
          BytesInput.concat(
              levels(column.ids(), from, to, start),
              dictionary == null
                  ? plain(texts, column.ids(), first, end)
                  : ids(column, first, end));
      pages.add(
          new Page(
              spill.keep(page),
              end - first,
              to - from,
              dictionary == null ? Encoding.PLAIN : Encoding.RLE_DICTIONARY,
              unknownRange()));
    }
  }

  /** For each value, whether it goes on with its row's list, and how much of its path is there. */
  private BytesInput levels(int[] ids, int from, int to, IntUnaryOperator start)
      throws IOException {
    int present = leaf.getMaxDefinitionLevel();
    RunLengthBitPackingHybridEncoder defined = encoder(present);
    if (leaf.getMaxRepetitionLevel() == 0) {
      for (int row = from; row < to; row++) {
        defined.writeInt(ids[row] == Texts.NULL ? 0 : present);
      }
      return sized(defined);
    }
    RunLengthBitPackingHybridEncoder repeated = encoder(1);
    for (int row = from; row < to; row++) {
      int first = start.applyAsInt(row);
      int end = start.applyAsInt(row + 1);
      for (int at = first; at < end; at++) {
        repeated.writeInt(at == first ? 0 : 1);
        defined.writeInt(ids[at] != Texts.NULL ? present : end - first > 1 ? present - 1 : 0);
      }
    }
    return BytesInput.concat(sized(repeated), sized(defined));
  }

  /** Parquet's dictionary has no entry for null. */
  private static BytesInput ids(TextColumn column, int from, int to) throws IOException {
    int highest = Math.max(1, column.texts().size() - 2);
    RunLengthBitPackingHybridEncoder ids = encoder(highest);
    for (int at = from; at < to; at++) {
      if (column.ids()[at] != Texts.NULL) {
        ids.writeInt(column.ids()[at] - 1);
      }
    }
    return BytesInput.concat(
        BytesInput.from(new byte[] {(byte) BytesUtils.getWidthFromMaxInt(highest)}), ids.toBytes());
  }

  private static BytesInput plain(Texts texts, int[] ids, int from, int to) {
    ByteBuffer values =
        littleEndian(
            Arrays.stream(ids, from, to).map(id -> Integer.BYTES + texts.lengths()[id]).sum());
    for (int at = from; at < to; at++) {
      int id = ids[at];
      if (id != Texts.NULL) {
        values
            .putInt(texts.lengths()[id])
            .put(texts.bytes(), texts.starts()[id], texts.lengths()[id]);
      }
    }
    return BytesInput.from(values.flip());
  }

  /** With only a count of nulls, readers would take a page for one of nulls alone. */
  private Statistics<?> unknownRange() {
    return Statistics.getBuilderForReading(leaf.getPrimitiveType()).build();
  }

  private static RunLengthBitPackingHybridEncoder encoder(int highest) {
    return new RunLengthBitPackingHybridEncoder(
        BytesUtils.getWidthFromMaxInt(highest),
        1 << 10,
        PAGE_BYTES,
        HeapByteBufferAllocator.getInstance());
  }

  private static BytesInput sized(RunLengthBitPackingHybridEncoder levels) throws IOException {
    BytesInput bytes = levels.toBytes();
    return BytesInput.concat(BytesInput.fromInt(Math.toIntExact(bytes.size())), bytes);
  }

  private static ByteBuffer littleEndian(int size) {
    return ByteBuffer.allocate(size).order(ByteOrder.LITTLE_ENDIAN);
  }
}
