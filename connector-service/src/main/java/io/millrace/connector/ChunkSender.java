package io.millrace.connector;

import io.millrace.fleet.streams.Task;
import io.millrace.fleet.wire.Frame;
import io.millrace.fleet.wire.Message;
import io.millrace.fleet.wire.Topic;
import io.millrace.format.Chunk;
import io.millrace.format.Records;

/**
 * Deals a job's chunks to the parsers. Small ones travel together, so that they become one block.
 */
final class ChunkSender {
  private static final int SMALL_BYTES = Chunk.TARGET_BYTES / 4;

  private final Task task;
  private final Records small = new Records();
  private long slot;

  ChunkSender(Task task, long firstSlot) {
    this.task = task;
    slot = firstSlot;
  }

  void send(Message.RawChunk chunk, byte[] bytes) {
    if (bytes.length > SMALL_BYTES || chunk.place().content() != Chunk.Content.EVENTS) {
      task.send(Topic.RAW, slot++, chunk, bytes);
      return;
    }
    small.add(Frame.encode(chunk, bytes));
    if (small.size() > Chunk.TARGET_BYTES) {
      flush();
    }
  }

  void flush() {
    if (small.count() > 0) {
      task.send(Topic.RAW, slot++, new Message.Bundle(), small.take());
    }
  }
}
