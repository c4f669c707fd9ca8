package io.millrace.format;

import com.google.common.io.CountingInputStream;
import io.millrace.format.Chunk.Content;
import io.millrace.format.Chunk.Place;
import io.millrace.pipeline.Format;
import io.millrace.pipeline.Limits;
import io.millrace.pipeline.Pipeline;
import java.io.BufferedInputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.zip.GZIPInputStream;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.input.BOMInputStream;
import org.jspecify.annotations.Nullable;

/** Cuts a file, plain or gzip, into chunks of whole events. */
public final class ChunkReader implements Closeable {
  private static final int CHUNK_BYTES = 1 << 20;
  private static final int READ_BUFFER_BYTES = 64 << 10;

  private final Pipeline pipeline;
  private final CountingInputStream stored;
  private final InputStream text;
  private final int chunkBytes;
  private Place place;
  private byte[] buffer = {};
  private boolean ended;

  public ChunkReader(Pipeline pipeline, InputStream file, Place start) throws IOException {
    this(pipeline, file, start, CHUNK_BYTES);
  }

  ChunkReader(Pipeline pipeline, InputStream file, Place start, int chunkBytes) throws IOException {
    this.pipeline = pipeline;
    this.chunkBytes = chunkBytes;
    place = start;
    stored = new CountingInputStream(file);
    try {
      text = requireUtf8(decompress(stored));
      text.skipNBytes(start.offset());
    } catch (IOException | RuntimeException e) {
      file.close();
      throw e;
    }
  }

  /** The next chunk, or null at the end of the file. */
  public @Nullable Chunk next() throws IOException {
    if (place.header() == null && pipeline.format() instanceof Format.Delimited format) {
      readHeader(format);
    }
    if (place.content() != Content.EVENTS) {
      fill(chunkBytes);
      return restOfLine(Content.MORE_OF_OVERSIZED_EVENT);
    }
    for (int size = chunkBytes; size < 2 * Limits.EVENT_BYTES; size *= 2) {
      fill(size);
      if (ended) {
        return buffer.length == 0 ? null : take(buffer.length, Content.EVENTS, Content.EVENTS);
      }
      // The last byte is left out, in case it is the first half of a CRLF or of a doubled quote.
      int boundary = lastBoundary(buffer.length - 1);
      if (boundary > 0) {
        return take(withLineFeed(boundary), Content.EVENTS, Content.EVENTS);
      }
    }
    // No event ends here. If a line does, it is broken and the decoder will say how.
    int lineEnd = Lines.end(buffer, 0, buffer.length);
    if (lineEnd == buffer.length) {
      return restOfLine(Content.OVERSIZED_EVENT);
    }
    int cut = place.header() == null ? Lines.lastStart(buffer, 0, buffer.length) : lineEnd + 1;
    return take(withLineFeed(cut), Content.EVENTS, Content.EVENTS);
  }

  /** Where the next chunk starts. */
  public Place place() {
    return place;
  }

  /** How much of the file, as it is stored, has been read. */
  public long storedBytesRead() {
    return stored.getCount();
  }

  @Override
  public void close() throws IOException {
    text.close();
  }

  private void readHeader(Format.Delimited format) throws IOException {
    fill(CHUNK_BYTES);
    Header.Found found = Header.find(pipeline, format, buffer, 0, buffer.length);
    place = new Place(place.offset(), place.line(), found.header(), Content.EVENTS);
    take(found.bodyStart(), Content.EVENTS, Content.EVENTS);
  }

  private int lastBoundary(int to) {
    Header header = place.header();
    if (header != null && pipeline.format() instanceof Format.Delimited format) {
      return new DelimitedFraming(header.separator(), format.quoted()).lastBoundary(buffer, 0, to);
    }
    return JsonFraming.lastBoundary(buffer, 0, to);
  }

  private int withLineFeed(int cut) {
    return buffer[cut - 1] == '\r' ? Lines.after(buffer, cut - 1, buffer.length) : cut;
  }

  private Chunk restOfLine(Content content) {
    int end = Lines.end(buffer, 0, buffer.length);
    boolean finished = end < buffer.length || ended;
    return take(end, content, finished ? Content.EVENTS : Content.MORE_OF_OVERSIZED_EVENT);
  }

  private Chunk take(int length, Content content, Content following) {
    Chunk chunk =
        new Chunk(
            new Place(place.offset(), place.line(), place.header(), content),
            Arrays.copyOf(buffer, length));
    place =
        new Place(
            place.offset() + length,
            place.line() + Lines.count(buffer, 0, length),
            place.header(),
            following);
    buffer = Arrays.copyOfRange(buffer, length, buffer.length);
    return chunk;
  }

  private void fill(int size) throws IOException {
    // Small files are common, so the buffer grows to the size instead of starting at it.
    while (!ended && buffer.length < size) {
      int had = buffer.length;
      int target = had == 0 && place.offset() == 0 ? Math.min(size, READ_BUFFER_BYTES) : size;
      buffer = Arrays.copyOf(buffer, target);
      int read = text.readNBytes(buffer, had, target - had);
      if (had + read < target) {
        ended = true;
        buffer = Arrays.copyOf(buffer, had + read);
      }
    }
  }

  private static InputStream decompress(InputStream file) throws IOException {
    BufferedInputStream in = new BufferedInputStream(file);
    in.mark(2);
    boolean gzip = (in.read() | in.read() << Byte.SIZE) == GZIPInputStream.GZIP_MAGIC;
    in.reset();
    return gzip ? new GZIPInputStream(in, READ_BUFFER_BYTES) : in;
  }

  private static InputStream requireUtf8(InputStream text) throws IOException {
    BOMInputStream marked =
        BOMInputStream.builder()
            .setInputStream(text)
            .setByteOrderMarks(ByteOrderMark.UTF_16LE, ByteOrderMark.UTF_16BE)
            .get();
    if (marked.hasBOM()) {
      throw new BadInputException(
          "it is " + marked.getBOMCharsetName() + " text; save it as UTF-8");
    }
    return marked;
  }
}
