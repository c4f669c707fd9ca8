package io.millrace.files;

import com.google.common.primitives.Bytes;
import io.millrace.columns.Json;
import io.millrace.event.Row;
import io.millrace.pipeline.RowSink;
import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * Writes rows as JSON lines, to files that no other writer has. A file that has failed is left as
 * it is.
 */
public final class FileRows implements RowSink {
  private static final long FILE_BYTES = 128 << 20;
  private static final Duration FILE_AGE = Duration.ofHours(1);
  private static final DateTimeFormatter STAMP =
      DateTimeFormatter.ofPattern("uuuuMMdd'T'HHmmss'Z'", Locale.ROOT).withZone(ZoneOffset.UTC);

  private final Folder folder;
  private @Nullable Appendix file;
  private Instant fullAt = Instant.MIN;
  private long bytes;

  /** Where the files go. */
  public interface Folder {
    /** Makes it, unless it is there. */
    void make() throws IOException;

    Appendix create(String name) throws IOException;
  }

  /** A file that is being written. */
  public interface Appendix extends Closeable {
    /** The bytes are durable, and can be read, when this returns. */
    void append(byte[] lines) throws IOException;
  }

  public FileRows(Folder folder) {
    this.folder = folder;
  }

  /** A row as a JSON object, and a line break. */
  public static byte[] line(Row.Put row) {
    Map<String, @Nullable Object> fields = new LinkedHashMap<>();
    IntStream.range(0, row.values().length)
        .forEach(i -> fields.put(row.names().get(i), row.values()[i]));
    return Bytes.concat(Json.write(fields), new byte[] {'\n'});
  }

  @Override
  public void check() throws IOException {
    folder.make();
  }

  @Override
  public Map<Integer, String> write(List<Row> rows) throws IOException {
    Map<Integer, String> refused = new HashMap<>();
    ByteArrayOutputStream lines = new ByteArrayOutputStream();
    for (int index = 0; index < rows.size(); index++) {
      if (rows.get(index) instanceof Row.Put row) {
        lines.writeBytes(line(row));
      } else {
        refused.put(index, "a file cannot take a delete");
      }
    }
    try {
      current().append(lines.toByteArray());
      bytes += lines.size();
    } catch (IOException e) {
      IOUtils.closeQuietly(file);
      file = null;
      throw e;
    }
    return refused;
  }

  @Override
  public void finish() throws IOException {
    close();
  }

  @Override
  public void close() throws IOException {
    Appendix closing = file;
    file = null;
    IOUtils.close(closing);
  }

  private Appendix current() throws IOException {
    if (file == null || bytes >= FILE_BYTES || Instant.now().isAfter(fullAt)) {
      close();
      folder.make();
      file = folder.create(STAMP.format(Instant.now()) + "-" + UUID.randomUUID() + ".jsonl");
      fullAt = Instant.now().plus(FILE_AGE);
      bytes = 0;
    }
    return file;
  }
}
