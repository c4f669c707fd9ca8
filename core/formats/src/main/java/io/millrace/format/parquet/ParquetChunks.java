package io.millrace.format.parquet;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import io.millrace.chunk.BadInputException;
import io.millrace.chunk.Chunk;
import io.millrace.chunk.Chunks;
import io.millrace.chunk.Framing;
import io.millrace.chunk.RowWriter;
import io.millrace.event.Event;
import io.millrace.format.RecordChunks;
import io.millrace.format.TimeUnits;
import io.millrace.pipeline.Pipeline;
import io.millrace.pipeline.TimeField;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.stream.Collectors;
import org.apache.commons.io.IOUtils;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.io.ColumnIOFactory;
import org.apache.parquet.io.LocalInputFile;
import org.apache.parquet.io.MessageColumnIO;
import org.apache.parquet.io.RecordReader;
import org.apache.parquet.io.api.Converter;
import org.apache.parquet.io.api.GroupConverter;
import org.apache.parquet.io.api.RecordMaterializer;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;
import org.jspecify.annotations.Nullable;

/** Reads the columns of a Parquet file that a spec uses, as typed rows. */
final class ParquetChunks extends RecordChunks {
  private final ParquetFileReader file;
  private final Closeable cleanUp;
  private final MessageColumnIO columns;
  private final Framing framing;
  private final Row row;
  private @Nullable RecordReader<Row> group;
  private long leftInGroup;
  private long rowsRead;

  private ParquetChunks(
      Pipeline pipeline, ParquetFormat format, Path path, Closeable cleanUp, Chunk.Place start)
      throws IOException {
    super(start);
    this.cleanUp = cleanUp;
    file =
        ParquetFileReader.open(
            new LocalInputFile(path),
            ParquetReadOptions.builder(new PlainParquetConfiguration())
                .withCodecFactory(new ParquetCodecs())
                .usePageChecksumVerification()
                .build());
    MessageType stored = file.getFileMetaData().getSchema();
    Event event = pipeline.newInputEvent();
    Map<Boolean, List<Type>> byUse =
        stored.getFields().stream()
            .collect(Collectors.partitioningBy(field -> event.reads(field.getName())));
    List<Type> used =
        requireNonNull(byUse.get(true)).isEmpty()
            ? stored.getFields()
            : requireNonNull(byUse.get(true));
    MessageType wanted = new MessageType(stored.getName(), used);
    file.setRequestedSchema(wanted);
    columns = new ColumnIOFactory().getColumnIO(wanted, stored);
    framing =
        new Framing.TypedRows(
            Lists.transform(used, Type::getName),
            stored.getFields().stream()
                .filter(field -> !used.contains(field))
                .map(Type::getName)
                .toList());
    row =
        new Row(
            used,
            new ParquetValues(format.binaryAsString(), TimeUnits.of(pipeline)),
            pipeline.time().map(TimeField::name).orElse(null));
    for (BlockMetaData each : file.getRowGroups()) {
      if (rowsRead + each.getRowCount() > start.offset() || !file.skipNextRowGroup()) {
        break;
      }
      rowsRead += each.getRowCount();
    }
    while (rowsRead < start.offset() && readNext()) {
      records.take();
    }
  }

  /** Parquet is read from its end, so what is not a plain file on this machine is copied to one. */
  static Chunks open(
      Pipeline pipeline,
      ParquetFormat format,
      InputStream content,
      @Nullable Path local,
      Chunk.Place start)
      throws IOException {
    Path path =
        local != null && isPlain(local) ? local : Files.createTempFile("millrace", ".parquet");
    Closeable cleanUp = path.equals(local) ? () -> {} : () -> Files.deleteIfExists(path);
    try {
      if (!path.equals(local)) {
        try (OutputStream copy = Files.newOutputStream(path)) {
          content.transferTo(copy);
        }
      }
      return new ParquetChunks(pipeline, format, path, cleanUp, start);
    } catch (IOException | RuntimeException e) {
      cleanUp.close();
      throw damaged(e);
    }
  }

  @Override
  public OptionalDouble shareRead() {
    return OptionalDouble.of((double) rowsRead / (double) Math.max(1, file.getRecordCount()));
  }

  @Override
  protected boolean readNext() throws IOException {
    try {
      while (leftInGroup == 0) {
        PageReadStore pages = file.readNextRowGroup();
        if (pages == null) {
          return false;
        }
        group = columns.getRecordReader(pages, row);
        leftInGroup = pages.getRowCount();
      }
      requireNonNull(group).read().writeTo(new RowWriter(records));
    } catch (RuntimeException e) {
      throw damaged(e);
    }
    leftInGroup--;
    rowsRead++;
    return true;
  }

  @Override
  protected Framing framing() {
    return framing;
  }

  @Override
  public void close() throws IOException {
    IOUtils.close(file, cleanUp);
  }

  private static boolean isPlain(Path file) throws IOException {
    try (InputStream in = Files.newInputStream(file)) {
      return new String(in.readNBytes(3), ISO_8859_1).equals("PAR");
    }
  }

  private static BadInputException damaged(Exception cause) {
    return cause instanceof BadInputException known
        ? known
        : new BadInputException(
            "it is not a whole Parquet file: "
                + String.valueOf(cause.getMessage()).replaceFirst("^\\S+@\\w+ ", "it "));
  }

  /** The values of the record that was read last. */
  private static final class Row extends RecordMaterializer<Row> {
    private final List<Type> fields;
    private final List<List<@Nullable Object>> values = new ArrayList<>();
    private final List<Converter> converters = new ArrayList<>();

    Row(List<Type> fields, ParquetValues rules, @Nullable String timeField) {
      this.fields = fields;
      for (Type field : fields) {
        List<@Nullable Object> seen = new ArrayList<>(1);
        values.add(seen);
        converters.add(rules.converter(field, field.getName().equals(timeField), seen::add));
      }
    }

    void writeTo(RowWriter out) {
      out.beginRow();
      for (int i = 0; i < fields.size(); i++) {
        out.add(ParquetValues.valueOf(fields.get(i), values.get(i)));
        values.get(i).clear();
      }
      out.endRow();
    }

    @Override
    public Row getCurrentRecord() {
      return this;
    }

    @Override
    public GroupConverter getRootConverter() {
      return new GroupConverter() {
        @Override
        public Converter getConverter(int index) {
          return converters.get(index);
        }

        @Override
        public void start() {}

        @Override
        public void end() {}
      };
    }
  }
}
