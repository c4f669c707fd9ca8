package io.millrace.generated;

import io.millrace.chunk.Chunk;
import io.millrace.chunk.Framing;
import io.millrace.chunk.RowWriter;
import io.millrace.chunk.Split;
import io.millrace.format.RecordChunks;
import io.millrace.source.BatchInput;
import io.millrace.source.SplitList;
import io.millrace.source.SplitReader;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;

/** Made-up rows. Each is a function of its number, so reading can go on from any. */
record GeneratedInput(GeneratedSource source) implements BatchInput {
  /** A split's details. */
  record Slice(long firstRow, long seed) {}

  @Override
  public void list(SplitList list) {
    long seed = ThreadLocalRandom.current().nextLong();
    for (int slice = 0; slice < source.slices(); slice++) {
      list.add("slice " + (slice + 1), 0, new Slice(slice * source.rowsPerSlice(), seed));
    }
  }

  @Override
  public SplitReader open(Split split, Chunk.Place start) {
    return new Rows(split.details(Slice.class).orElseThrow(), start);
  }

  private final class Rows extends RecordChunks implements SplitReader {
    private final Slice slice;
    private final RowWriter out = new RowWriter(records);
    private long made;

    Rows(Slice slice, Chunk.Place start) {
      super(start);
      this.slice = slice;
      made = start.offset();
    }

    @Override
    protected boolean readNext() {
      if (made == source.rowsPerSlice()) {
        return false;
      }
      long row = slice.firstRow + made++;
      SplittableRandom chance = new SplittableRandom(slice.seed + row);
      out.beginRow();
      source.columns().forEach(column -> out.add(column.value(row, chance)));
      out.endRow();
      return true;
    }

    @Override
    protected Framing framing() {
      return new Framing.TypedRows(
          IntStream.range(0, source.columns().size()).mapToObj(String::valueOf).toList(),
          List.of());
    }

    @Override
    public long storedBytesRead() {
      return 0;
    }

    @Override
    public void close() {}
  }
}
