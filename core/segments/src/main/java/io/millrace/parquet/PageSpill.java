package io.millrace.parquet;

import com.google.common.io.FileBackedOutputStream;
import io.airlift.compress.snappy.SnappyCompressor;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import org.apache.commons.io.IOUtils;
import org.apache.parquet.bytes.BytesInput;

/** Compresses pages, and keeps them until their turn comes. */
final class PageSpill {
  private final FileBackedOutputStream out;
  private final SnappyCompressor snappy = new SnappyCompressor();
  private byte[] compressed = {};
  private long size;

  /** Where a page is kept. */
  record Kept(long start, int length, int plainLength) {}

  PageSpill(FileBackedOutputStream out) {
    this.out = out;
  }

  Kept keep(BytesInput page) throws IOException {
    ByteArrayOutputStream joined = new ByteArrayOutputStream(Math.toIntExact(page.size()));
    page.writeAllTo(joined);
    byte[] plain = joined.toByteArray();
    int room = snappy.maxCompressedLength(plain.length);
    compressed = compressed.length < room ? new byte[room] : compressed;
    int length = snappy.compress(plain, 0, plain.length, compressed, 0, room);
    out.write(compressed, 0, length);
    size += length;
    return new Kept(size - length, length, plain.length);
  }

  BytesInput read(Kept page) throws IOException {
    byte[] bytes = new byte[page.length];
    try (InputStream in = out.asByteSource().slice(page.start, page.length).openStream()) {
      IOUtils.readFully(in, bytes);
    }
    return BytesInput.from(bytes);
  }
}
