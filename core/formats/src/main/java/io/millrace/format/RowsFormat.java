package io.millrace.format;

import io.millrace.chunk.Decoders;
import io.millrace.event.BadEventException;
import io.millrace.event.Event;
import io.millrace.pipeline.Pipeline;

/** The format of a source that has typed rows of its own, as a database has. */
public record RowsFormat() implements TextFormat {
  @Override
  public Decoders decoders(Pipeline pipeline, Event event) {
    return (input, header, framing, listener) ->
        (from, to) ->
            listener.onReject(
                from,
                to,
                BadEventException.malformed("these bytes are not a row of the spec's input"));
  }
}
