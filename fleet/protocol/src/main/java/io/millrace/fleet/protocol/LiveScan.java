package io.millrace.fleet.protocol;

import io.millrace.catalog.Positions;
import io.millrace.columns.Interval;
import io.millrace.columns.StoredType;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * How the fleet's own SQL reads a realtime server's rows over HTTP. It opens a snapshot, reads it
 * in batches as often as it needs, and closes it. Each call is a POST with the server's token.
 */
public final class LiveScan {
  public static final String PATH = "/millrace/v1/snapshots/";
  public static final String OPEN = PATH + "open";
  public static final String READ = PATH + "read";
  public static final String CLOSE = PATH + "close";

  /** The status of a reply if the server cannot give those rows, and another may. */
  public static final int NOT_HELD = 409;

  private LiveScan() {}

  /**
   * Asks for the rows that a commit lacks.
   *
   * @param leaseMillis how long to keep them, should the caller die
   */
  public record Open(String datasource, long commit, List<Positions> positions, long leaseMillis) {}

  /** The reply. The columns are without the time. */
  public record Opened(long snapshot, long rows, Map<String, StoredType> types) {}

  /**
   * Asks for the time and some columns of the blocks that have rows in some intervals.
   *
   * @param from 0, or what the last batch gave as {@code next}
   */
  public record Read(long snapshot, List<String> columns, List<Interval> intervals, int from) {}

  /** Lets go of a snapshot. */
  public record Close(long snapshot) {}

  /** Blocks that can be joined into one. There are none only at the end. */
  public record Batch(int next, List<ByteBuffer> blocks) {
    public byte[] encode() {
      ByteBuffer out =
          ByteBuffer.allocate(
              Integer.BYTES * (2 + blocks.size())
                  + blocks.stream().mapToInt(ByteBuffer::remaining).sum());
      out.putInt(next).putInt(blocks.size());
      blocks.forEach(block -> out.putInt(block.remaining()).put(block.duplicate()));
      return out.array();
    }

    /** Throws {@link EOFException} if the bytes are cut short. */
    public static Batch decode(InputStream bytes) throws IOException {
      DataInputStream in = new DataInputStream(bytes);
      int next = in.readInt();
      List<ByteBuffer> blocks = new ArrayList<>();
      for (int left = in.readInt(); left > 0; left--) {
        byte[] block = new byte[in.readInt()];
        in.readFully(block);
        blocks.add(ByteBuffer.wrap(block));
      }
      return new Batch(next, blocks);
    }
  }
}
