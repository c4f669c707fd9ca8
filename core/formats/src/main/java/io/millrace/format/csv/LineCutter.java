package io.millrace.format.csv;

import io.millrace.event.BadEventException;
import io.millrace.event.Decoder;
import io.millrace.format.Lines;

/**
 * Finds the lines or CSV records of a text without reading their fields, for a morphline that does.
 */
public record LineCutter(
    RecordHeaders headers, boolean keepsEmptyLines, byte[] input, boolean isBody, Listener listener)
    implements Decoder {
  @Override
  public void decode(int from, int to) {
    DelimitedFormat format = headers.format();

    DelimitedBoundaries framing = new DelimitedBoundaries(format.separator(), format.quoted());
    int at =
        isBody
            ? Lines.skipByteOrderMark(input, from, to)
            : headers.read(input, from, to, listener).bodyStart();
    while (at < to) {
      int end = framing.recordEnd(input, at, to);
      end = end == DelimitedBoundaries.UNCLOSED ? Lines.end(input, at, to) : end;
      if (end > at || keepsEmptyLines) {
        try {
          listener.onEvent(at, end);
        } catch (BadEventException e) {
          // A stray quote must not take the rows under it along.
          end =
              e.reason().equals(RecordSplitter.TEXT_AFTER_QUOTE) ? Lines.end(input, at, end) : end;
          listener.onReject(at, end, e);
        }
      }
      at = Lines.after(input, end, to);
    }
  }
}
