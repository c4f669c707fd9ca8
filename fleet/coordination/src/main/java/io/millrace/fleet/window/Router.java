package io.millrace.fleet.window;

import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import com.google.common.hash.Hashing;
import io.millrace.columns.EncodedBlock;
import io.millrace.columns.Rollup;
import io.millrace.columns.Rows;
import io.millrace.columns.TooLargeException;
import io.millrace.fleet.protocol.Deadline;
import io.millrace.fleet.protocol.Frame;
import io.millrace.fleet.protocol.LiveOrigin;
import io.millrace.fleet.protocol.Message;
import io.millrace.fleet.protocol.Topic;
import io.millrace.fleet.stage.StageContext;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Sends a task's rows to the next stage, as blocks that fit a record. */
public final class Router {
  private static final int TARGET_BYTES = 1 << 20;

  /**
   * A backlog moves to the next writer after this many rows, or four full segments if that is more.
   */
  private static final long MIN_ROWS_PER_SLOT = 20_000_000;

  private final StageContext context;
  private final LoadingCache<Window.Key, AtomicLong> backlogRows =
      CacheBuilder.newBuilder().maximumSize(1_000).build(CacheLoader.from(() -> new AtomicLong()));

  public Router(StageContext context) {
    this.context = context;
  }

  /** Returns the events sent. Rows with the same key reach the same partition. */
  public long toRollup(
      Window.Key key, Rows rows, Deadline deadline, int shards, @Nullable LiveOrigin live) {
    List<Rows> parts =
        Rollup.shard(
            rows, Integer.highestOneBit(Math.min(shards, context.partitions(Topic.PARSED))));
    long events = 0;
    for (int shard = 0; shard < parts.size(); shard++) {
      events +=
          send(Topic.PARSED, home(key, deadline) + shard, key, parts.get(shard), deadline, live);
    }
    return events;
  }

  /**
   * Returns the events sent. An interval stays with one writer until it has filled segments, and
   * for good if it is an open segment or is to be partitioned.
   */
  public long toWriter(Window.Key key, Rows rows, Deadline deadline, @Nullable LiveOrigin live) {
    long slot = 0;
    if (!deadline.firm() && !key.context().open() && key.context().partitioning() == null) {
      long rowsPerSlot = Math.max(MIN_ROWS_PER_SLOT, 4L * key.context().maxRowsPerSegment());
      slot = backlogRows.getUnchecked(key).getAndAdd(rows.count()) / rowsPerSlot;
    }
    return send(Topic.ROLLED_UP, home(key, deadline) + slot, key, rows, deadline, live);
  }

  /** Passes a block on as it is, and returns its events. */
  public long toWriter(Staged staged, byte[] block, @Nullable LiveOrigin live) {
    context.send(
        Topic.ROLLED_UP,
        home(staged.key(), staged.run().deadline()),
        staged.run().from(live),
        block);
    return staged.events();
  }

  /**
   * A live stream moves on by one partition each period, so that its work goes round the replicas.
   */
  private static long home(Window.Key key, Deadline deadline) {
    long hash =
        Hashing.murmur3_32_fixed()
            .newHasher()
            .putUnencodedChars(key.context().id().key())
            .putLong(key.interval().start())
            .hash()
            .padToLong();
    if (key.context().open()) {
      return hash + key.context().epoch();
    }
    return hash + (deadline.firm() ? deadline.at() / key.context().publishPeriodMillis() : 0);
  }

  /** Throws {@link TooLargeException}, having sent nothing, if one row alone fits no record. */
  private long send(
      Topic topic,
      long slot,
      Window.Key key,
      Rows rows,
      Deadline deadline,
      @Nullable LiveOrigin live) {
    List<Piece> pieces = new ArrayList<>();
    cut(rows, pieces);
    for (Piece piece : pieces) {
      context.send(
          topic,
          slot,
          new Message.Run(
              key.context(),
              key.interval(),
              piece.rows,
              rows.schema().columnCount(),
              piece.events,
              deadline,
              live),
          piece.block);
    }
    return pieces.stream().mapToLong(Piece::events).sum();
  }

  private static void cut(Rows rows, List<Piece> pieces) {
    int count = rows.count();
    if (count == 0) {
      return;
    }
    byte[] block = EncodedBlock.encode(rows);
    if (count == 1 && block.length > Frame.MAX_PAYLOAD_BYTES) {
      throw new TooLargeException("the values of one row");
    }
    if (block.length <= 2 * TARGET_BYTES || count == 1) {
      pieces.add(new Piece(block, count, rows.events()));
      return;
    }
    int step = Math.max(1, count / (block.length / TARGET_BYTES));
    for (int from = 0; from < count; from += step) {
      cut(rows.slice(from, Math.min(count, from + step)), pieces);
    }
  }

  private record Piece(byte[] block, int rows, long events) {}
}
