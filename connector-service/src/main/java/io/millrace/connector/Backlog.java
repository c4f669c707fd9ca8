package io.millrace.connector;

import java.util.function.Supplier;

/**
 * What the parsers have not read of one inbox. Kafka counts it in records, so its size is judged by
 * that of this replica's recent messages.
 */
final class Backlog {
  private static final int MESSAGES_AVERAGED = 100;

  /** Asking the broker costs far more than storing a small message. */
  private static final long BYTES_BETWEEN_LOOKS = 256 << 10;

  private final long limitBytes;
  private final Supplier<Long> unparsedMessages;
  private long usualBytes;
  private long bytesSinceRoom;

  Backlog(long limitBytes, Supplier<Long> unparsedMessages) {
    this.limitBytes = limitBytes;
    this.unparsedMessages = unparsedMessages;
  }

  boolean isFull() {
    return isDue() && !hasRoom(unparsedMessages.get());
  }

  synchronized void took(long bytes) {
    usualBytes = usualBytes == 0 ? bytes : usualBytes + (bytes - usualBytes) / MESSAGES_AVERAGED;
    bytesSinceRoom += bytes;
  }

  private synchronized boolean isDue() {
    return bytesSinceRoom >= BYTES_BETWEEN_LOOKS;
  }

  private synchronized boolean hasRoom(long messages) {
    boolean room = messages * usualBytes < limitBytes;
    if (room) {
      bytesSinceRoom = 0;
    }
    return room;
  }
}
