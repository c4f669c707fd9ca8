package io.millrace.ingest;

import io.millrace.chunk.Decoders;
import io.millrace.chunk.Framing;
import io.millrace.chunk.Header;
import io.millrace.event.Decoder;
import io.millrace.event.Event;
import io.millrace.format.RowDecoder;
import io.millrace.format.csv.DelimitedFormat;
import io.millrace.format.json.JsonFormat;
import io.millrace.pipeline.Pipeline;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Opens the decoders of a pipeline's format. Typed rows, and what was pushed as plain JSON or CSV,
 * are read as such, whatever that format is.
 */
public final class FramedDecoders implements Decoders {
  private final Pipeline pipeline;
  private final Event event;
  private final Decoders own;

  public FramedDecoders(Pipeline pipeline, Event event) {
    this.pipeline = pipeline;
    this.event = event;
    own = pipeline.format().decoders(pipeline, event);
  }

  @Override
  public Decoder open(
      byte[] input, @Nullable Header header, @Nullable Framing framing, Decoder.Listener listener) {
    if (framing instanceof Framing.TypedRows rows && !pipeline.format().readsAnyFraming()) {
      return new RowDecoder(rows, input, event, listener);
    }
    return of(framing).open(input, header, framing, listener);
  }

  private Decoders of(@Nullable Framing framing) {
    if (pipeline.format().readsAnyFraming() || pipeline.transforms().takesBytes()) {
      return own;
    }
    if (framing instanceof Framing.JsonText) {
      return new JsonFormat(Map.of(), pipeline.format().flatten()).decoders(pipeline, event);
    }
    return framing instanceof Framing.CsvText
        ? DelimitedFormat.PUSHED.decoders(pipeline, event)
        : own;
  }
}
