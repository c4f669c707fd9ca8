package io.millrace.format.parquet;

import io.millrace.chunk.Chunk;
import io.millrace.chunk.Chunks;
import io.millrace.chunk.Decoders;
import io.millrace.chunk.InputFile;
import io.millrace.event.Event;
import io.millrace.event.Flatten;
import io.millrace.format.FlattenSpecs;
import io.millrace.format.RowsFormat;
import io.millrace.pipeline.Format;
import io.millrace.pipeline.Pipeline;
import io.millrace.spec.FormatType;
import io.millrace.spec.SpecNode;
import java.io.IOException;

/** Parquet files. Their chunks hold typed rows, as those of a database do. */
public record ParquetFormat(boolean binaryAsString, Flatten flatten) implements Format {
  /** Reads the format {@code parquet}. */
  public static final class Type implements FormatType {
    @Override
    public String type() {
      return "parquet";
    }

    @Override
    public Format read(SpecNode spec) {
      return new ParquetFormat(spec.get("binaryAsString").flag(false), FlattenSpecs.read(spec));
    }
  }

  @Override
  public Chunks chunks(Pipeline pipeline, InputFile file, Chunk.Place start) throws IOException {
    return ParquetChunks.open(pipeline, this, file.bytes(), file.path().orElse(null), start);
  }

  @Override
  public Decoders decoders(Pipeline pipeline, Event event) {
    return new RowsFormat().decoders(pipeline, event);
  }
}
