package io.millrace.format.protobuf;

import io.millrace.chunk.Decoders;
import io.millrace.event.Event;
import io.millrace.event.Flatten;
import io.millrace.format.BinaryFormat;
import io.millrace.format.FlattenSpecs;
import io.millrace.pipeline.Format;
import io.millrace.pipeline.Pipeline;
import io.millrace.pipeline.TimeField;
import io.millrace.spec.FormatType;
import io.millrace.spec.SpecNode;
import java.util.function.Supplier;

/** Protobuf messages. */
public record ProtobufFormat(Supplier<ProtobufTypeSource.Lookup> types, Flatten flatten)
    implements BinaryFormat {
  /** Reads the format {@code protobuf}. */
  public static final class Type implements FormatType {
    @Override
    public String type() {
      return "protobuf";
    }

    @Override
    public Format read(SpecNode spec) {
      return new ProtobufFormat(
          ProtobufTypeSource.read(spec.require("protoBytesDecoder")), FlattenSpecs.read(spec));
    }
  }

  @Override
  public Decoders decoders(Pipeline pipeline, Event event) {
    ProtobufTypeSource.Lookup known = types.get();
    int depth = pipeline.tuning().limits().depth();
    return (input, header, framing, listener) ->
        new ProtobufDecoder(
            known,
            pipeline.time().map(TimeField::name).orElse(null),
            input,
            depth,
            event,
            listener);
  }
}
