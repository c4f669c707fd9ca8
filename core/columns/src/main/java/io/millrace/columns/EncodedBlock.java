package io.millrace.columns;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Preconditions;
import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import com.google.common.collect.Interner;
import com.google.common.collect.Interners;
import com.google.common.collect.Lists;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A block in its wire form, whose columns are decoded one at a time.
 *
 * <p>The form is a version byte, the row count, the schema's length and JSON, the end offset of
 * each column, and the columns. Carrying its own schema, a block never races with a spec change.
 */
public final class EncodedBlock implements Rows {
  /** Version 1 is the same, but has no sparse columns. */
  private static final byte VERSION = 2;

  private static final int MAX_WRAPPED_CELLS = 1 << 24;
  private static final int PREFIX_BYTES = 1 + 2 * Integer.BYTES;

  private static final LoadingCache<Schema, byte[]> SCHEMA_JSON =
      CacheBuilder.newBuilder().maximumSize(256).build(CacheLoader.from(Json::write));
  private static final LoadingCache<String, Schema> SCHEMAS =
      CacheBuilder.newBuilder().maximumSize(256).build(CacheLoader.from(EncodedBlock::readSchema));

  /** Where dimensions are discovered, thousands of blocks can each have a different few of them. */
  private static final Interner<Dimension> DIMENSIONS = Interners.newWeakInterner();

  /** Where a block's bytes are kept. */
  public interface Source {
    /** A heap buffer over a range of the block. */
    ByteBuffer read(int offset, int length);
  }

  private final Source source;
  private final Schema schema;
  private final int count;
  private final int[] offsets;

  public EncodedBlock(Source source) {
    this.source = source;
    ByteBuffer prefix = source.read(0, PREFIX_BYTES);
    byte version = prefix.get();
    if (version < 1 || version > VERSION) {
      throw new IllegalArgumentException(
          "block format " + version + " is not one of 1 to " + VERSION);
    }
    count = prefix.getInt();
    int schemaBytes = prefix.getInt();
    schema = SCHEMAS.getUnchecked(UTF_8.decode(source.read(PREFIX_BYTES, schemaBytes)).toString());
    int tableBytes = Integer.BYTES * schema.columnCount();
    offsets = new int[schema.columnCount() + 1];
    offsets[0] = PREFIX_BYTES + schemaBytes + tableBytes;
    source
        .read(PREFIX_BYTES + schemaBytes, tableBytes)
        .asIntBuffer()
        .get(offsets, 1, offsets.length - 1);
  }

  /** For a block that is to be decoded whole. One too large for that is refused. */
  public static EncodedBlock wrap(ByteBuffer bytes) {
    EncodedBlock block =
        new EncodedBlock((offset, length) -> bytes.slice(bytes.position() + offset, length));
    // A constant column takes no room, so a block's length does not limit its rows.
    Preconditions.checkArgument(
        (long) block.count * block.schema.columnCount() <= MAX_WRAPPED_CELLS,
        "a block of %s rows is too large to decode at once",
        block.count);
    return block;
  }

  public static byte[] encode(Rows rows) {
    byte[] schema = SCHEMA_JSON.getUnchecked(rows.schema());
    List<byte[]> columns =
        IntStream.range(0, rows.schema().columnCount())
            .mapToObj(index -> ColumnCodec.encode(rows.column(index)))
            .toList();
    int end = PREFIX_BYTES + schema.length + Integer.BYTES * columns.size();
    ByteBuffer out = ByteBuffer.allocate(end + columns.stream().mapToInt(c -> c.length).sum());
    out.put(VERSION).putInt(rows.count()).putInt(schema.length).put(schema);
    for (byte[] column : columns) {
      end += column.length;
      out.putInt(end);
    }
    columns.forEach(out::put);
    return out.array();
  }

  private static Schema readSchema(String json) {
    Schema read = Json.read(json.getBytes(UTF_8), Schema.class);
    return read.withDimensions(Lists.transform(read.dimensions(), DIMENSIONS::intern));
  }

  /** Its length in bytes. */
  public int size() {
    return offsets[offsets.length - 1];
  }

  /** The same for one column. */
  public int size(int column) {
    return offsets[column + 1] - offsets[column];
  }

  @Override
  public Schema schema() {
    return schema;
  }

  @Override
  public int count() {
    return count;
  }

  @Override
  public Column column(int index) {
    ByteBuffer bytes = source.read(offsets[index], size(index));
    return ColumnCodec.decode(bytes, schema.type(index), count);
  }
}
