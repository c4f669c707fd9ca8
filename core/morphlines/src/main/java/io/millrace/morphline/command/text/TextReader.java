package io.millrace.morphline.command.text;

import io.millrace.morphline.host.BaseReader;
import io.millrace.morphline.host.Site;
import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.charset.Charset;
import org.jspecify.annotations.Nullable;
import org.kitesdk.morphline.api.Record;

/** A reader of text. It ignores a byte order mark. */
abstract class TextReader extends BaseReader {
  private static final char BYTE_ORDER_MARK = '\uFEFF';
  private static final int SMALL_BYTES = 1 << 16;

  private final @Nullable Charset charset;

  TextReader(Site site) {
    super(site);
    charset = getConfigs().getCharset(getConfig(), "charset", null);
  }

  /** Gives lines without their ends, and then null. */
  interface Lines {
    @Nullable String next() throws IOException;
  }

  final BufferedReader open(Record input, InputStream stream) throws IOException {
    BufferedReader reader =
        new BufferedReader(new InputStreamReader(stream, detectCharset(input, charset)));
    reader.mark(1);
    if (reader.read() != BYTE_ORDER_MARK) {
      reader.reset();
    }
    return reader;
  }

  /** Setting up a decoder and its buffers costs more than reading a message does. */
  final Lines lines(Record input, InputStream stream) throws IOException {
    if (stream instanceof ByteArrayInputStream bytes && bytes.available() <= SMALL_BYTES) {
      return new LinesOfString(new String(bytes.readAllBytes(), detectCharset(input, charset)));
    }
    return open(input, stream)::readLine;
  }

  final boolean emitText(Record input, String field, String text) {
    Record record = offspring(input);
    if (!record.getFields().isEmpty()) {
      record.removeAll(field);
    }
    record.put(field, text);
    return emit(record);
  }

  private static final class LinesOfString implements Lines {
    private final String text;
    private int start;
    private int lineFeed = -1;
    private int carriageReturn = -1;

    LinesOfString(String text) {
      this.text = text;
      start = !text.isEmpty() && text.charAt(0) == BYTE_ORDER_MARK ? 1 : 0;
    }

    @Override
    public @Nullable String next() {
      if (start >= text.length()) {
        return null;
      }
      lineFeed = lineFeed < start ? find('\n') : lineFeed;
      carriageReturn = carriageReturn < start ? find('\r') : carriageReturn;
      int end = Math.min(lineFeed, carriageReturn);
      String line = text.substring(start, end);
      start = lineFeed == end + 1 ? end + 2 : end + 1;
      return line;
    }

    private int find(char end) {
      int found = text.indexOf(end, start);
      return found < 0 ? text.length() : found;
    }
  }
}
