package io.millrace.segment;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.primitives.Longs;
import io.millrace.columns.Column;
import io.millrace.columns.Dimension;
import io.millrace.columns.Interval;
import io.millrace.columns.Json;
import io.millrace.columns.Metric;
import io.millrace.columns.Rows;
import io.millrace.columns.Schema;
import io.millrace.columns.StoredType;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.apache.commons.io.output.CloseShieldOutputStream;

/** Writes a segment's {@code index.zip} in one pass, with one column in memory at a time. */
public final class SegmentZip {
  private static final int FORMAT_VERSION = 9;

  /** Druid maps each data file whole, so none may reach 2 GiB. */
  private static final long DATA_FILE_BYTES = 1L << 30;

  private final ZipOutputStream zip;
  private final StringBuilder directory = new StringBuilder();
  private int dataFiles;
  private long dataFileBytes;
  private long totalBytes;

  /** Sees each column as it is written. */
  public interface Observer {
    void column(int index, StoredType type, Column values) throws IOException;
  }

  private SegmentZip(OutputStream out, int zipLevel) {
    zip = new BufferedZip(out);
    zip.setLevel(zipLevel);
  }

  /**
   * Writes {@link SortedRows}, or a slice of them, and leaves the stream open.
   *
   * @return the unzipped size, which is what Druid calls a segment's size
   */
  public static long write(Rows rows, Interval interval, OutputStream out, int zipLevel)
      throws IOException {
    return write(rows, interval, out, zipLevel, (index, type, values) -> {});
  }

  public static long write(
      Rows rows, Interval interval, OutputStream out, int zipLevel, Observer observer)
      throws IOException {
    SegmentZip segment = new SegmentZip(CloseShieldOutputStream.wrap(out), zipLevel);
    try (ZipOutputStream unused = segment.zip) {
      segment.writeFiles(rows, interval, observer);
    }
    return segment.totalBytes;
  }

  private void writeFiles(Rows rows, Interval interval, Observer observer) throws IOException {
    addFile("version.bin", SegmentPart.ofInts(FORMAT_VERSION));
    addFile("factory.json", utf8("{\"type\":\"mMapSegmentFactory\"}"));
    Schema schema = rows.schema();
    List<String> sortedBy = new ArrayList<>();
    boolean inDruidsOrder = true;
    for (int index = 0; index < schema.columnCount(); index++) {
      if (index != Schema.EVENTS) {
        Column values = rows.column(index);
        ColumnFile file = ColumnFile.of(schema, index, values);
        observer.column(index, file.type(), values);
        addData(schema.name(index), file.bytes());
        for (Map.Entry<String, SegmentPart> extra : file.extras().entrySet()) {
          addData(extra.getKey(), extra.getValue());
        }
        // Druid orders lists and nested values by other rules, so the claim stops at the first.
        inDruidsOrder &= file.inDruidsOrder();
        if (inDruidsOrder && schema.isKey(index)) {
          sortedBy.add(schema.name(index));
        }
      }
    }
    addData("index.drd", index(schema, interval));
    addData("metadata.drd", SegmentPart.of(Json.write(SegmentMetadata.of(schema, sortedBy))));
    addFile("meta.smoosh", utf8("v1," + Integer.MAX_VALUE + "," + dataFiles + "\n" + directory));
  }

  private static SegmentPart index(Schema schema, Interval interval) {
    List<String> dimensions = schema.dimensions().stream().map(Dimension::name).toList();
    List<String> columns =
        Stream.concat(schema.metrics().stream().map(Metric::name), dimensions.stream()).toList();
    return SegmentPart.concat(
        IndexedValues.of(columns),
        IndexedValues.of(dimensions),
        SegmentPart.of(Longs.toByteArray(interval.start())),
        SegmentPart.of(Longs.toByteArray(interval.end())),
        SegmentPart.sized(utf8(ColumnFile.BITMAP_TYPE)));
  }

  /** Adds a named part to the current data file, and a line to the directory of parts. */
  private void addData(String name, SegmentPart part) throws IOException {
    long size = part.size();
    if (dataFiles == 0 || dataFileBytes + size > DATA_FILE_BYTES) {
      zip.putNextEntry(new ZipEntry(String.format(Locale.ROOT, "%05d.smoosh", dataFiles++)));
      dataFileBytes = 0;
    }
    directory.append(
        name + "," + (dataFiles - 1) + "," + dataFileBytes + "," + (dataFileBytes + size) + "\n");
    part.writeTo(zip);
    dataFileBytes += size;
    totalBytes += size;
  }

  private void addFile(String name, SegmentPart content) throws IOException {
    zip.putNextEntry(new ZipEntry(name));
    content.writeTo(zip);
    totalBytes += content.size();
  }

  private static SegmentPart utf8(String text) {
    return SegmentPart.of(text.getBytes(UTF_8));
  }

  /** The JDK's stream calls zlib and its target once for every 512 bytes. */
  private static final class BufferedZip extends ZipOutputStream {
    BufferedZip(OutputStream out) {
      super(out);
      buf = new byte[64 << 10];
    }
  }
}
