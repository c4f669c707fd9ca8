package io.millrace.fleet.window;

import com.google.common.collect.TreeMultiset;
import io.millrace.columns.Interval;
import io.millrace.fleet.protocol.BlockContext;
import io.millrace.fleet.protocol.Hop;
import io.millrace.fleet.protocol.Message;
import java.time.Duration;
import java.util.Collection;
import java.util.NavigableMap;
import java.util.TreeMap;

/** The staged blocks of one pipeline and interval, which will be merged together. */
public final class Window {
  /** However long a stream stays behind, its rows wait at most this long in each stage. */
  private static final long MAX_BACKLOG_WAIT_MILLIS = Duration.ofMinutes(5).toMillis();

  private final Key key;
  private final boolean isOpenSegment;
  private final long graceMillis;
  private final NavigableMap<Long, Staged> blocks = new TreeMap<>();
  private final TreeMultiset<Long> firmTimes = TreeMultiset.create();
  private long rows;
  private long bytes;
  private long readyAt;

  /** What blocks must share to be merged. */
  public record Key(BlockContext context, Interval interval) {}

  /** Blocks of the same deadline may still be on their way for {@code graceMillis} after it. */
  Window(Key key, Hop hop, long graceMillis) {
    isOpenSegment = hop == Hop.ROLLED_UP && key.context.open();
    this.graceMillis = graceMillis;
    this.key = key;
  }

  public Key key() {
    return key;
  }

  /** Oldest first. */
  public Collection<Staged> blocks() {
    return blocks.values();
  }

  public Staged newest() {
    return blocks.lastEntry().getValue();
  }

  public long rows() {
    return rows;
  }

  public long bytes() {
    return bytes;
  }

  /** Whether it has rows that are to be passed on ahead of their deadline. */
  public boolean isFlushed() {
    return blocks.firstEntry().getValue().flush() != null;
  }

  /**
   * Whether it has the rows of a job that failed. Its rejects are kept, since they may tell why.
   */
  boolean isDiscarded() {
    Message.Flush flush = newest().flush();
    return flush != null && flush.discard() && key.context.rejects() == null;
  }

  /** When it is time to pass the rows on, or {@link Long#MAX_VALUE} if only a flush can tell. */
  long dueAt() {
    if (key.context.id().isJob()) {
      return newest().flush() == null ? Long.MAX_VALUE : 0;
    }
    return isFlushed() ? 0 : deadline();
  }

  /** When a stream's rows are due, unless they are flushed. */
  long deadline() {
    if (isOpenSegment) {
      return Long.MAX_VALUE;
    }
    Staged oldest = blocks.firstEntry().getValue();
    long due = firmTimes.isEmpty() ? time(newest()) : firmTimes.elementSet().first();
    long longestWait = Math.max(MAX_BACKLOG_WAIT_MILLIS, key.context.publishPeriodMillis());
    return Math.min(due, oldest.arrivedAt() + longestWait) + graceMillis;
  }

  /** When it is due, or became full. */
  long readyAt() {
    return readyAt;
  }

  /** Works out {@link #readyAt}, after its blocks have changed. */
  void settle(boolean full) {
    readyAt = full ? Math.min(dueAt(), newest().arrivedAt()) : dueAt();
  }

  long oldestOffset() {
    return blocks.firstKey();
  }

  void add(Staged block) {
    blocks.put(block.offset(), block);
    rows += block.rows();
    bytes += block.bytes();
    if (block.run().deadline().firm()) {
      firmTimes.add(time(block));
    }
  }

  void remove(Staged block) {
    blocks.remove(block.offset());
    rows -= block.rows();
    bytes -= block.bytes();
    if (block.run().deadline().firm()) {
      firmTimes.remove(time(block));
    }
  }

  private static long time(Staged block) {
    return Math.max(block.run().deadline().at(), block.arrivedAt());
  }
}
