package io.millrace.format;

import io.millrace.chunk.Chunk;
import io.millrace.chunk.Chunk.Content;
import io.millrace.chunk.Chunk.Place;
import io.millrace.chunk.Chunks;
import io.millrace.chunk.Header;
import io.millrace.chunk.StartOverException;
import io.millrace.pipeline.Limits;
import io.millrace.pipeline.Pipeline;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Cuts UTF-8 text into chunks of whole events. */
public final class TextChunks implements Chunks {
  private static final int READ_BUFFER_BYTES = 64 << 10;

  private final Pipeline pipeline;
  private final TextFormat format;
  private final InputStream text;
  private final int chunkBytes;
  private Place place;
  private byte[] buffer = {};
  private boolean ended;
  private boolean isRange;

  /** The pipeline's format must be a {@link TextFormat}, and the text at its start. */
  public TextChunks(Pipeline pipeline, InputStream text, Place start) throws IOException {
    this(pipeline, text, start, Chunk.TARGET_BYTES);
  }

  public TextChunks(Pipeline pipeline, InputStream text, Place start, int chunkBytes)
      throws IOException {
    this.pipeline = pipeline;
    this.text = text;
    this.chunkBytes = chunkBytes;
    format = (TextFormat) pipeline.format().payload();
    place = start;
    text.skipNBytes(start.offset());
  }

  /**
   * Says that the text goes on past this reader's end, which was only guessed to lie between two
   * events.
   */
  public TextChunks ofRange() {
    isRange = true;
    return this;
  }

  /** The header of the text and where its first event starts, if it has a header. */
  public Place afterHeader() throws IOException {
    if (place.header() == null && format instanceof TextFormat.WithHeader headed) {
      fill(Chunk.TARGET_BYTES);
      Header.Found found = headed.findHeader(pipeline, buffer);
      place = place.with(found.header());
      take(found.bodyStart(), Content.EVENTS, Content.EVENTS);
    }
    return place;
  }

  /**
   * A place between two events in bytes from the middle of a text, or 0 if none is seen. Where
   * quotes may hold line breaks it is a guess.
   */
  public static int likelyBoundary(TextFormat format, byte[] bytes) {
    // The last byte may be the first half of a CRLF.
    int cut = format.likelyBoundary(bytes, bytes.length - 1);
    return cut == 0 ? 0 : Lines.after(bytes, cut - 1, bytes.length);
  }

  @Override
  public @Nullable Chunk next() throws IOException {
    afterHeader();
    if (place.content() != Content.EVENTS) {
      fill(chunkBytes);
      return restOfLine(Content.MORE_OF_OVERSIZED_EVENT);
    }
    for (int size = chunkBytes; size < 2 * Limits.MAX_EVENT_BYTES; size *= 2) {
      fill(Math.min(size, Limits.MAX_EVENT_BYTES + "\r\n".length()));
      if (ended) {
        requireWholeEvents();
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

  @Override
  public Place place() {
    return place;
  }

  @Override
  public void close() throws IOException {
    text.close();
  }

  private void requireWholeEvents() {
    if (isRange && place.header() != null && lastBoundary(buffer.length) < buffer.length) {
      throw new StartOverException("it was split inside a quoted field");
    }
  }

  private int lastBoundary(int to) {
    return format.lastBoundary(pipeline, place.header(), buffer, to);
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
    Chunk chunk = new Chunk(place.with(content), Arrays.copyOf(buffer, length));
    place = place.after(length, Lines.count(buffer, 0, length)).with(following);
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
}
