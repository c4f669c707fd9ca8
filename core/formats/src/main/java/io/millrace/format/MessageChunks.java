package io.millrace.format;

import io.millrace.chunk.Chunk;
import io.millrace.chunk.Framing;
import io.millrace.pipeline.Limits;
import java.io.IOException;
import java.io.InputStream;

/**
 * As in Druid, a file of Protobuf or of streamed Avro is one message. So is a morphline's whole
 * attachment.
 */
final class MessageChunks extends RecordChunks {
  private final InputStream file;
  private boolean read;

  MessageChunks(InputStream file, Chunk.Place start) {
    super(start);
    this.file = file;
    read = start.offset() > 0;
  }

  @Override
  protected boolean readNext() throws IOException {
    if (read) {
      return false;
    }
    records.add(file.readNBytes(Limits.MAX_EVENT_BYTES + 1));
    read = true;
    return true;
  }

  @Override
  protected Framing framing() {
    return new Framing.Messages();
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
