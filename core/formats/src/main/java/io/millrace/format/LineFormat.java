package io.millrace.format;

import io.millrace.chunk.Decoders;
import io.millrace.event.Event;
import io.millrace.pipeline.Pipeline;

/** A format with one event on each line of UTF-8. A blank line is no event. */
public interface LineFormat extends TextFormat {
  /**
   * Fills an empty event with {@link Event#put}. To reject the line, throw {@link
   * BadEventException} or {@link IllegalArgumentException}.
   */
  void read(String line, Event event);

  @Override
  default Decoders decoders(Pipeline pipeline, Event event) {
    return (input, header, framing, listener) -> new LineDecoder(this, input, event, listener);
  }
}
