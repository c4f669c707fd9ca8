package io.millrace.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Utf8;
import io.millrace.event.BadEventException;
import io.millrace.event.Decoder;
import io.millrace.event.Event;

/** Gives a {@link LineFormat} one line after another. */
record LineDecoder(LineFormat format, byte[] input, Event event, Listener listener)
    implements Decoder {
  @Override
  public void decode(int from, int to) {
    for (int at = Lines.skipByteOrderMark(input, from, to); at < to; ) {
      int end = Lines.end(input, at, to);
      if (Lines.skipBlank(input, at, end) < end) {
        decodeLine(at, end);
      }
      at = Lines.after(input, end, to);
    }
  }

  private void decodeLine(int from, int to) {
    try {
      if (!Utf8.isWellFormed(input, from, to - from)) {
        throw BadEventException.malformed("the line is not UTF-8 text; save the file as UTF-8");
      }
      event.clear();
      format.read(new String(input, from, to - from, UTF_8), event);
    } catch (BadEventException e) {
      listener.onReject(from, to, e);
      return;
    } catch (RuntimeException e) {
      listener.onReject(
          from,
          to,
          BadEventException.malformed(
              "the line cannot be read: "
                  + BadEventException.excerpt(requireNonNullElse(e.getMessage(), e.toString()))));
      return;
    }
    listener.offer(from, to);
  }
}
