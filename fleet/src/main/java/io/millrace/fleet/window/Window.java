package io.millrace.fleet.window;

import com.google.common.collect.TreeMultiset;
import io.millrace.columns.Interval;
import io.millrace.fleet.protocol.BlockContext;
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
  private final NavigableMap<Long, Staged> blocks = new TreeMap<>();
  private final TreeMultiset<Long> firmTimes = TreeMultiset.create();
  private long rows;
  private long bytes;

  /** What blocks must share to be merged. */
  public record Key(BlockContext flow, Interval interval) {}

  Window(Key key) {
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

  /** Whether it belongs to a job that failed. */
  boolean isDiscarded() {
    Message.Flush flush = newest().flush();
    return flush != null && flush.discard();
  }

  /**
   * Whether it is time to pass the rows on.
   *
   * @param grace how long blocks of the same deadline may still be on their way
   */
  public boolean isDue(long now, long grace) {
    if (key.flow.id().isJob()) {
      return newest().flush() != null;
    }
    if (isFlushed()) {
      return true;
    }
    long due = firmTimes.isEmpty() ? time(newest()) : firmTimes.elementSet().first();
    long longestWait = Math.max(MAX_BACKLOG_WAIT_MILLIS, key.flow.publishPeriodMillis());
    return now >= Math.min(due, blocks.firstEntry().getValue().arrivedAt() + longestWait) + grace;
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
