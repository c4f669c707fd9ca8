package io.millrace.connector;

import io.millrace.chunk.Chunk;
import io.millrace.chunk.Records;
import io.millrace.fleet.protocol.Frame;
import io.millrace.fleet.protocol.Message;
import io.millrace.fleet.protocol.Topic;
import io.millrace.fleet.stage.StageContext;

/**
 * Deals a job's chunks to the parsers. Small ones travel together, so that they become one block.
 */
final class ChunkSender {
  private static final int SMALL_BYTES = Chunk.TARGET_BYTES / 4;

  private final StageContext context;
  private final Records small = new Records();
  private long slot;

  ChunkSender(StageContext context, long firstSlot) {
    this.context = context;
    slot = firstSlot;
  }

  void send(Message.RawChunk chunk, byte[] bytes) {
    if (bytes.length > SMALL_BYTES || chunk.place().content() != Chunk.Content.EVENTS) {
      context.send(Topic.RAW, slot++, chunk, bytes);
      return;
    }
    small.add(Frame.encode(chunk, bytes));
    if (small.size() > Chunk.TARGET_BYTES) {
      flush();
    }
  }

  void flush() {
    if (small.count() > 0) {
      context.send(Topic.RAW, slot++, new Message.Bundle(), small.take());
    }
  }
}
