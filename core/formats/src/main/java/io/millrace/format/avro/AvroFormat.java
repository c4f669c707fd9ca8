package io.millrace.format.avro;

import io.millrace.chunk.Chunk;
import io.millrace.chunk.Chunks;
import io.millrace.chunk.Decoders;
import io.millrace.chunk.InputFile;
import io.millrace.event.Event;
import io.millrace.event.Flatten;
import io.millrace.format.BinaryFormat;
import io.millrace.format.FlattenSpecs;
import io.millrace.pipeline.Format;
import io.millrace.pipeline.Pipeline;
import io.millrace.spec.FormatType;
import io.millrace.spec.SpecNode;
import java.io.IOException;
import java.util.function.Supplier;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/**
 * Avro records, alone or in container files.
 *
 * @param readerSchema what a container file is read through, if not its own schema
 * @param unionsByType whether paths see a union's value under the name of its type
 */
public record AvroFormat(
    Supplier<AvroSchemaSource> schemas,
    boolean inContainers,
    @Nullable Schema readerSchema,
    boolean binaryAsString,
    boolean unionsByType,
    Flatten flatten)
    implements BinaryFormat {
  /** Reads the format {@code avro_stream}. */
  public static final class Stream implements FormatType {
    @Override
    public String type() {
      return "avro_stream";
    }

    @Override
    public Format read(SpecNode spec) {
      return of(spec, AvroSchemaSource.read(spec.require("avroBytesDecoder")), false, null);
    }
  }

  /** Reads the format {@code avro_ocf}. */
  public static final class Container implements FormatType {
    @Override
    public String type() {
      return "avro_ocf";
    }

    @Override
    public Format read(SpecNode spec) {
      SpecNode schema = spec.get("schema");
      return of(
          spec,
          () -> AvroSchemaSource.NONE,
          true,
          schema.isPresent() ? AvroSchemaSource.readSchema(schema) : null);
    }
  }

  @Override
  public Chunks chunks(Pipeline pipeline, InputFile file, Chunk.Place start) throws IOException {
    return inContainers
        ? new AvroChunks(readerSchema, file.bytes(), start)
        : BinaryFormat.super.chunks(pipeline, file, start);
  }

  @Override
  public Decoders decoders(Pipeline pipeline, Event event) {
    AvroSchemaSource known = schemas.get();
    return (input, header, framing, listener) ->
        new AvroDecoder(
            known.within(framing), input, new AvroValues(pipeline, this, input), event, listener);
  }

  private static Format of(
      SpecNode spec,
      Supplier<AvroSchemaSource> schemas,
      boolean inContainers,
      @Nullable Schema readerSchema) {
    return new AvroFormat(
        schemas,
        inContainers,
        readerSchema,
        spec.get("binaryAsString").flag(false),
        spec.get("extractUnionsByType").flag(false),
        FlattenSpecs.read(spec));
  }
}
