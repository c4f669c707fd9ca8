package io.millrace.parquet;

import com.google.common.io.CountingOutputStream;
import com.google.common.io.FileBackedOutputStream;
import io.millrace.columns.Column;
import io.millrace.columns.NestedValue;
import io.millrace.columns.Schema;
import io.millrace.columns.StateColumn;
import io.millrace.columns.StoredType;
import io.millrace.columns.TextColumn;
import io.millrace.columns.ValueType;
import io.millrace.storage.DeepStorage;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.output.CloseShieldOutputStream;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.io.DelegatingPositionOutputStream;
import org.apache.parquet.io.LocalInputFile;
import org.apache.parquet.io.OutputFile;
import org.apache.parquet.io.PositionOutputStream;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Type;
import org.apache.parquet.schema.Types;

/**
 * A Parquet file that is made from a segment's columns as they pass, so that none is merged twice.
 *
 * <p>Its pages wait on disk, since a file goes by row group and its schema comes from the values.
 */
public final class ParquetCopy implements Closeable {
  private static final int GROUP_ROWS = 1 << 20;
  private static final int BYTES_IN_MEMORY = 4 << 20;

  private final Schema schema;
  private final int rows;
  private final FileBackedOutputStream spill = new FileBackedOutputStream(BYTES_IN_MEMORY);
  private final List<Type> fields = new ArrayList<>();

  /** By column, and then by row group. */
  private final List<List<ColumnPages>> chunks = new ArrayList<>();

  private final PageSpill pages = new PageSpill(spill);

  public ParquetCopy(Schema schema, int rows) {
    this.schema = schema;
    this.rows = rows;
  }

  /** What a stored file's footer says, or -1 if it has none. */
  public static long countRows(DeepStorage storage, String path) throws IOException {
    Path copy = Files.createTempFile("millrace", ".parquet");
    try (InputStream in = storage.open(path)) {
      FileUtils.copyToFile(in, copy.toFile());
      try (ParquetFileReader file =
          ParquetFileReader.open(
              new LocalInputFile(copy),
              ParquetReadOptions.builder(new PlainParquetConfiguration()).build())) {
        return file.getRecordCount();
      }
    } catch (NoSuchFileException | RuntimeException e) {
      return -1;
    } finally {
      Files.delete(copy);
    }
  }

  /**
   * A column that has neither a type nor a value is left out, so as to agree with any other file.
   */
  public void add(int index, StoredType type, Column column) throws IOException {
    if (type == StoredType.NONE) {
      return;
    }
    Type field = field(index, type);
    ColumnDescriptor leaf = new MessageType("row", field).getColumns().get(0);
    Column values = plain(index, type, column);
    List<ColumnPages> groups = new ArrayList<>();
    for (int from = 0; from < rows; from += GROUP_ROWS) {
      Column group =
          rows <= GROUP_ROWS
              ? values
              : values.select(IntStream.range(from, Math.min(rows, from + GROUP_ROWS)).toArray());
      groups.add(new ColumnPages(leaf, group, pages));
    }
    fields.add(field);
    chunks.add(groups);
  }

  /** Leaves the stream open, and returns how many bytes it wrote. */
  public long writeTo(OutputStream out) throws IOException {
    CountingOutputStream counted = new CountingOutputStream(CloseShieldOutputStream.wrap(out));
    try (ParquetFileWriter file =
        new ParquetFileWriter(
            new Target(counted),
            new MessageType("row", fields),
            ParquetFileWriter.Mode.CREATE,
            0,
            0,
            null,
            ParquetProperties.builder().build())) {
      file.start();
      for (int group = 0; group < chunks.get(0).size(); group++) {
        file.startBlock(Math.min(GROUP_ROWS, rows - group * GROUP_ROWS));
        for (List<ColumnPages> column : chunks) {
          column.get(group).writeTo(file);
        }
        file.endBlock();
      }
      file.end(Map.of());
    }
    return counted.getCount();
  }

  @Override
  public void close() throws IOException {
    spill.reset();
  }

  private Column plain(int index, StoredType type, Column column) {
    if (column instanceof StateColumn states) {
      return schema.metric(index).states().finish(schema.name(index), states);
    }
    if (schema.type(index) != ValueType.NESTED || type == StoredType.TEXT) {
      return column;
    }
    TextColumn nested = (TextColumn) column;
    return type == StoredType.JSON
        ? new TextColumn(NestedValue.asJson(nested.texts()), nested.ids())
        : NestedValue.asNumbers(nested, type == StoredType.DOUBLE);
  }

  private Type field(int index, StoredType type) {
    String name = schema.name(index);
    if (index == Schema.TIME) {
      return Types.optional(PrimitiveTypeName.INT64)
          .as(LogicalTypeAnnotation.timestampType(true, LogicalTypeAnnotation.TimeUnit.MILLIS))
          .named(name);
    }
    return switch (type) {
      case LONG -> Types.optional(PrimitiveTypeName.INT64).named(name);
      case FLOAT -> Types.optional(PrimitiveTypeName.FLOAT).named(name);
      case DOUBLE -> Types.optional(PrimitiveTypeName.DOUBLE).named(name);
      case SKETCH -> Types.optional(PrimitiveTypeName.BINARY).named(name);
      case JSON ->
          Types.optional(PrimitiveTypeName.BINARY).as(LogicalTypeAnnotation.jsonType()).named(name);
      case TEXTS -> Types.optionalList().element(text("element")).named(name);
      case TEXT, NONE -> text(name);
    };
  }

  private static Type text(String name) {
    return Types.optional(PrimitiveTypeName.BINARY)
        .as(LogicalTypeAnnotation.stringType())
        .named(name);
  }

  private record Target(CountingOutputStream out) implements OutputFile {
    @Override
    public PositionOutputStream create(long blockSize) {
      return new DelegatingPositionOutputStream(out) {
        @Override
        public long getPos() {
          return out.getCount();
        }
      };
    }

    @Override
    public PositionOutputStream createOrOverwrite(long blockSize) {
      return create(blockSize);
    }

    @Override
    public boolean supportsBlockSize() {
      return false;
    }

    @Override
    public long defaultBlockSize() {
      return 0;
    }
  }
}
