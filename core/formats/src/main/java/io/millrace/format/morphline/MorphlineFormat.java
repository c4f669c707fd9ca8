package io.millrace.format.morphline;

import io.millrace.chunk.Decoders;
import io.millrace.event.Event;
import io.millrace.format.BinaryFormat;
import io.millrace.pipeline.Format;
import io.millrace.pipeline.Pipeline;
import io.millrace.spec.FormatType;
import io.millrace.spec.SpecNode;

/**
 * Each file or message is one event, which only a morphline can read. Where its first command reads
 * JSON or lines, the format of those cuts the events for it instead.
 */
public record MorphlineFormat() implements BinaryFormat {
  /** Reads the format {@code morphline}. */
  public static final class Type implements FormatType {
    @Override
    public String type() {
      return "morphline";
    }

    @Override
    public Format read(SpecNode spec) {
      return new MorphlineSpecs(spec).cutter();
    }
  }

  @Override
  public Decoders decoders(Pipeline pipeline, Event event) {
    return (input, header, framing, listener) -> listener::offer;
  }
}
