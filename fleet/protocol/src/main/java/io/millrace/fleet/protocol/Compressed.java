package io.millrace.fleet.protocol;

import com.github.luben.zstd.ZstdOutputStream;
import com.google.common.io.CountingOutputStream;
import com.google.common.math.LongMath;
import com.google.common.primitives.Ints;
import io.millrace.columns.Json;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.math.RoundingMode;
import org.apache.commons.compress.compressors.CompressorStreamFactory;

/** JSON as a record's payload, compressed so that a large job's files still fit. */
public final class Compressed {
  private static final int MIN_WINDOW_BITS = 10;

  /** A commit names each path twice, up to 128 MiB apart. */
  private static final int MAX_WINDOW_BITS = 27;

  private Compressed() {}

  public static byte[] write(Object value) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (OutputStream out = new ZstdOutputStream(bytes).setLong(windowBits(value))) {
      Json.write(value, out);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  /** Setting up a large window costs far more than measuring a small value. */
  private static int windowBits(Object value) throws IOException {
    CountingOutputStream size = new CountingOutputStream(OutputStream.nullOutputStream());
    Json.write(value, size);
    return Ints.constrainToRange(
        LongMath.log2(size.getCount(), RoundingMode.CEILING), MIN_WINDOW_BITS, MAX_WINDOW_BITS);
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
