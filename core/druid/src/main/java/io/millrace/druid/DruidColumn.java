package io.millrace.druid;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import com.google.common.reflect.Reflection;
import io.millrace.columns.Dimension;
import io.millrace.columns.StoredColumn;
import io.millrace.columns.StoredType;
import io.millrace.columns.TextColumn;
import io.millrace.columns.Texts;
import io.millrace.columns.TooLargeException;
import io.millrace.druid.expression.DruidLibrary;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.IntFunction;
import org.apache.druid.collections.bitmap.BitmapFactory;
import org.apache.druid.collections.bitmap.MutableBitmap;
import org.apache.druid.collections.spatial.ImmutableRTree;
import org.apache.druid.collections.spatial.RTree;
import org.apache.druid.collections.spatial.split.LinearGutmanSplitStrategy;
import org.apache.druid.java.util.common.io.Closer;
import org.apache.druid.java.util.common.io.smoosh.FileSmoosher;
import org.apache.druid.java.util.common.io.smoosh.SmooshedFileMapper;
import org.apache.druid.query.monomorphicprocessing.RuntimeShapeInspector;
import org.apache.druid.segment.AutoTypeColumnIndexer;
import org.apache.druid.segment.AutoTypeColumnMerger;
import org.apache.druid.segment.GenericColumnSerializer;
import org.apache.druid.segment.IndexSpec;
import org.apache.druid.segment.IndexableAdapter;
import org.apache.druid.segment.ObjectColumnSelector;
import org.apache.druid.segment.column.ColumnDescriptor;
import org.apache.druid.segment.column.ColumnType;
import org.apache.druid.segment.column.ValueType;
import org.apache.druid.segment.incremental.SpatialDimensionRowTransformer;
import org.apache.druid.segment.nested.NestedCommonFormatColumnFormatSpec;
import org.apache.druid.segment.nested.StructuredData;
import org.apache.druid.segment.serde.ComplexColumnPartSerde;
import org.apache.druid.segment.serde.ComplexMetrics;
import org.apache.druid.segment.writeout.OnHeapMemorySegmentWriteOutMediumFactory;
import org.apache.druid.segment.writeout.SegmentWriteOutMedium;
import org.jspecify.annotations.Nullable;

/** Has Druid's own serializers write a column. */
public final class DruidColumn {
  /** Druid's dictionaries take several times the room of their text. */
  private static final long MAX_NESTED_BYTES =
      Math.min(1 << 28, Runtime.getRuntime().maxMemory() / 24);

  private DruidColumn() {}

  private interface Writer {
    ColumnDescriptor write(SegmentWriteOutMedium medium, File scratch) throws IOException;
  }

  /** A column of arrays, objects or mixed types. */
  public static StoredColumn.Serialized nested(Dimension dimension, TextColumn column) {
    if (Arrays.stream(column.texts().lengths()).asLongStream().sum() > MAX_NESTED_BYTES
        && column.ids().length > 1) {
      throw new TooLargeException("the nested values of " + dimension.name());
    }
    String name = dimension.name();
    ColumnType castTo = ColumnType.fromString(dimension.castTo());
    var format = NestedCommonFormatColumnFormatSpec.getEffectiveFormatSpec(null, indexSpec());
    return written(
        StoredType.JSON,
        (medium, scratch) -> {
          var merger =
              new AutoTypeColumnMerger(
                  name, name, castTo, format, medium, scratch, medium.getCloser());
          merger.writeMergedValueDictionary(
              List.of(
                  dictionaries(new AutoTypeColumnIndexer(name, castTo, format), column.texts())));
          Cell cell = new Cell();
          for (int id : column.ids()) {
            cell.value = StructuredData.wrap(column.texts().value(id));
            merger.processMergedRow(cell);
          }
          return merger.makeColumnDescriptor();
        });
  }

  /** A column of one of Druid's own complex types. */
  public static StoredColumn.Serialized complex(
      String name, String type, StoredType shown, int rows, IntFunction<Object> values) {
    return written(
        shown,
        (medium, scratch) -> {
          GenericColumnSerializer<?> serializer =
              ComplexMetrics.getSerdeForType(type).getSerializer(medium, name, indexSpec());
          serializer.open();
          for (int row = 0; row < rows; row++) {
            serialize(serializer, values.apply(row));
          }
          return ColumnDescriptor.builder()
              .setValueType(ValueType.COMPLEX)
              .addSerde(
                  ComplexColumnPartSerde.serializerBuilder()
                      .withTypeName(type)
                      .withDelegate(serializer)
                      .build())
              .build();
        });
  }

  /** The R-tree of a spatial column, or no bytes if it has no points. */
  public static byte[] spatialIndex(TextColumn column) {
    BitmapFactory bitmaps = indexSpec().getBitmapSerdeFactory().getBitmapFactory();
    MutableBitmap[] rows = new MutableBitmap[column.texts().size()];
    if (rows.length > MAX_NESTED_BYTES / 32) {
      throw new TooLargeException("the points of a spatial column");
    }
    Arrays.setAll(rows, id -> bitmaps.makeEmptyMutableBitmap());
    for (int row = 0; row < column.ids().length; row++) {
      rows[column.ids()[row]].add(row);
    }
    RTree tree = null;
    for (int id = 1; id < rows.length; id++) {
      float[] point = SpatialDimensionRowTransformer.decode((String) column.texts().value(id));
      if (tree == null) {
        tree = new RTree(point.length, new LinearGutmanSplitStrategy(0, 50, bitmaps), bitmaps);
      }
      tree.insert(point, rows[id]);
    }
    return tree == null ? new byte[0] : ImmutableRTree.newImmutableFromMutable(tree).toBytes();
  }

  private static IndexSpec indexSpec() {
    return IndexSpec.getDefault().getEffectiveSpec();
  }

  @SuppressWarnings("unchecked") // The value is of the type that the serializer was chosen for.
  private static void serialize(GenericColumnSerializer<?> serializer, Object value)
      throws IOException {
    Cell cell = new Cell();
    cell.value = value;
    ((GenericColumnSerializer<Object>) serializer).serialize(cell);
  }

  /** The merger asks a whole index for one column's dictionaries, and for nothing else. */
  private static IndexableAdapter dictionaries(AutoTypeColumnIndexer indexer, Texts texts) {
    for (int id = 0; id < texts.size(); id++) {
      indexer.processRowValsToUnsortedEncodedKeyComponent(texts.value(id), true);
    }
    var column =
        new IndexableAdapter.NestedColumnMergable(
            indexer.getSortedValueLookups(),
            indexer.getFieldTypeInfo(),
            indexer.getLogicalType().equals(ColumnType.NESTED_DATA),
            indexer.isConstant(),
            indexer.getConstantValue());
    return Reflection.newProxy(IndexableAdapter.class, (proxy, method, arguments) -> column);
  }

  private static StoredColumn.Serialized written(StoredType type, Writer writer) {
    ObjectMapper mapper = DruidLibrary.mapper();
    try (Closer closer = Closer.create()) {
      Path scratch = Files.createTempDirectory("millrace-column");
      closer.register(
          () -> MoreFiles.deleteRecursively(scratch, RecursiveDeleteOption.ALLOW_INSECURE));
      SegmentWriteOutMedium medium =
          closer.register(
              OnHeapMemorySegmentWriteOutMediumFactory.instance()
                  .makeSegmentWriteOutMedium(scratch.toFile()));
      ColumnDescriptor descriptor = writer.write(medium, scratch.toFile());
      File parts = Files.createDirectory(scratch.resolve("parts")).toFile();
      ByteArrayOutputStream data =
          new ByteArrayOutputStream(Math.toIntExact(descriptor.getSerializedSize()));
      try (FileSmoosher smoosher = new FileSmoosher(parts)) {
        descriptor.writeTo(Channels.newChannel(data), smoosher);
      }
      Map<String, byte[]> extras = new TreeMap<>();
      SmooshedFileMapper files = closer.register(SmooshedFileMapper.load(parts));
      for (String name : files.getInternalFilenames()) {
        ByteBuffer mapped = files.mapFile(name);
        byte[] bytes = new byte[mapped.remaining()];
        mapped.get(bytes);
        extras.put(name, bytes);
      }
      return new StoredColumn.Serialized(
          mapper.writeValueAsBytes(descriptor), data.toByteArray(), extras, type);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static final class Cell extends ObjectColumnSelector<Object> {
    private @Nullable Object value;

    @Override
    public @Nullable Object getObject() {
      return value;
    }

    @Override
    public Class<Object> classOfObject() {
      return Object.class;
    }

    @Override
    public void inspectRuntimeShape(RuntimeShapeInspector inspector) {}
  }
}
