package io.millrace.fleet.protocol;

import com.github.luben.zstd.ZstdOutputStream;
import io.millrace.columns.Json;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import org.apache.commons.compress.compressors.CompressorStreamFactory;

/** JSON as a record's payload, compressed so that a large job's files still fit. */
public final class Compressed {
  /** A commit names each path twice, up to 128 MiB apart. */
  private static final int WINDOW_BITS = 27;

  private Compressed() {}

  public static byte[] write(Object value) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (OutputStream out = new ZstdOutputStream(bytes).setLong(WINDOW_BITS)) {
      Json.write(value, out);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  /** What is stored may also be in gzip. */
  public static <T> T read(byte[] bytes, Class<T> type) {
    try (InputStream in =
        CompressorStreamFactory.getSingleton()
            .createCompressorInputStream(new ByteArrayInputStream(bytes))) {
      return Json.read(in, type);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
