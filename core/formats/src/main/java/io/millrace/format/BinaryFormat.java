package io.millrace.format;

import io.millrace.chunk.Chunk;
import io.millrace.chunk.Chunks;
import io.millrace.chunk.InputFile;
import io.millrace.pipeline.Format;
import io.millrace.pipeline.Pipeline;
import java.io.IOException;
import java.util.OptionalLong;

/** A format in which each Kafka record, push or file is one event. */
public interface BinaryFormat extends Format {
  @Override
  default Chunks chunks(Pipeline pipeline, InputFile file, Chunk.Place start) throws IOException {
    return new MessageChunks(file.bytes(), start);
  }

  @Override
  default OptionalLong countEvents(byte[] body) {
    return OptionalLong.of(1);
  }
}
