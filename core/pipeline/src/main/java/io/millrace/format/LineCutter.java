package io.millrace.format;

import io.millrace.pipeline.Format;
import io.millrace.pipeline.Pipeline;

/**
 * Finds the lines or CSV records of a text without reading their fields, for a morphline that does.
 */
record LineCutter(
    Pipeline pipeline, Format.Delimited format, byte[] input, boolean isBody, Listener listener)
    implements Decoder {
  @Override
  public void decode(int from, int to) {
    DelimitedFraming framing = new DelimitedFraming(format.separator(), format.quoted());
    int at =
        isBody
            ? Lines.skipByteOrderMark(input, from, to)
            : Header.find(pipeline, format, input, from, to).bodyStart();
    while (at < to) {
      int end = framing.recordEnd(input, at, to);
      end = end == DelimitedFraming.UNCLOSED ? Lines.end(input, at, to) : end;
      if (end > at) {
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
