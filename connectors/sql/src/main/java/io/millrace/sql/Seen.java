package io.millrace.sql;

import io.millrace.catalog.Watermark;
import io.millrace.storage.DeepStorage;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The hashes of the rows inside a look-back. Rows that are alike are each listed. */
final class Seen {
  static final int MAX_ROWS = 5_000_000;

  private final long[] sorted;

  /** For the first entry of each hash, how many rows of that hash have been met. */
  private final int[] met;

  Seen(long[] hashes) {
    sorted = hashes;
    Arrays.sort(sorted);
    met = new int[sorted.length];
  }

  static Seen read(DeepStorage storage, @Nullable String path) throws IOException {
    if (path == null) {
      return new Seen(new long[0]);
    }
    try (InputStream file = storage.open(path)) {
      LongBuffer stored = ByteBuffer.wrap(file.readAllBytes()).asLongBuffer();
      long[] hashes = new long[stored.remaining()];
      stored.get(hashes);
      return new Seen(hashes);
    }
  }

  /** Returns the path of the new file. */
  String write(DeepStorage storage, String datasource) throws IOException {
    String path = Watermark.newFile(datasource);
    ByteBuffer bytes = ByteBuffer.allocate(Long.BYTES * sorted.length);
    bytes.asLongBuffer().put(sorted);
    return storage.write(
        path,
        out -> {
          out.write(bytes.array());
          return path;
        });
  }

  boolean hasSameRows(Seen other) {
    return Arrays.equals(sorted, other.sorted);
  }

  /** Ticks off one row, and returns whether it was listed. */
  boolean take(long hash) {
    int first = 0;
    for (int end = sorted.length; first < end; ) {
      int middle = (first + end) >>> 1;
      if (sorted[middle] < hash) {
        first = middle + 1;
      } else {
        end = middle;
      }
    }
    boolean listed =
        first < sorted.length
            && first + met[first] < sorted.length
            && sorted[first] == hash
            && sorted[first + met[first]] == hash;
    if (listed) {
      met[first]++;
    }
    return listed;
  }
}
