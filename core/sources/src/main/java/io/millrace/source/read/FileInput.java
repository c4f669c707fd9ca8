package io.millrace.source.read;

import io.millrace.chunk.Chunk;
import io.millrace.chunk.Chunks;
import io.millrace.chunk.FileStore;
import io.millrace.chunk.Split;
import io.millrace.format.TextChunks;
import io.millrace.format.TextFormat;
import io.millrace.pipeline.Pipeline;
import io.millrace.source.BatchInput;
import io.millrace.source.Retracing;
import io.millrace.source.SplitList;
import io.millrace.source.SplitReader;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Files, each of them one split or, if it is large and plain text, several. */
public record FileInput(Pipeline pipeline, FileStore store) implements BatchInput {
  /** How much is read to find a place between two events. */
  private static final int PROBE_BYTES = 64 << 10;

  /** A split's details. */
  record Details(FileStore.@Nullable Remote remote, @Nullable Piece piece) {}

  /** Part of a file of some size. The last piece has no end, since a file may grow. */
  record Piece(long fileBytes, Chunk.Place start, long end) {}

  @Override
  public void list(SplitList list) throws IOException {
    for (FileStore.Entry file : store.list()) {
      List<Piece> pieces = list.purpose() == SplitList.Purpose.JOB ? pieces(file) : List.of();
      if (pieces.size() < 2) {
        list.add(
            file.name(),
            file.bytes(),
            file.remote() == null ? null : new Details(file.remote(), null));
        continue;
      }
      for (Piece piece : pieces) {
        list.add(
            file.name(),
            Math.min(piece.end, file.bytes()) - piece.start.offset(),
            new Details(file.remote(), piece));
      }
    }
  }

  @Override
  public SplitReader open(Split split, Chunk.Place start) throws IOException {
    Details details = split.details(Details.class).orElse(new Details(null, null));
    Piece piece = details.piece;
    FileStore.Entry file =
        new FileStore.Entry(
            split.name(), piece == null ? split.bytes() : piece.fileBytes, details.remote);
    StoredBytes stored = new StoredBytes(store, file, piece == null ? Long.MAX_VALUE : piece.end);
    if (piece != null) {
      TextChunks chunks =
          new TextChunks(pipeline, stored, start.equals(Chunk.Place.START) ? piece.start : start);
      return new PieceChunks(
          piece.end == Long.MAX_VALUE ? chunks : chunks.ofRange(), piece.start.offset());
    }
    return details.remote == null || details.remote.version() != null
        ? new FileChunks(pipeline, stored, store.path(split.name()), start)
        : new Retracing(new FileChunks(pipeline, stored, null, Chunk.Place.START), start);
  }

  @Override
  public void close() throws IOException {
    store.close();
  }

  private List<Piece> pieces(FileStore.Entry file) throws IOException {
    long size = Math.max(2L * PROBE_BYTES, pipeline.tuning().splitBytes());
    if (!(pipeline.format().payload() instanceof TextFormat format)
        || file.bytes() - PROBE_BYTES <= size
        || !StoredBytes.isSeekable(file)
        || !Unpacking.isBareText(probe(file, 0))) {
      return List.of();
    }
    Chunk.Place top;
    try (TextChunks head =
        new TextChunks(
            pipeline, new StoredBytes(store, file, Chunk.TARGET_BYTES), Chunk.Place.START)) {
      top = head.afterHeader();
    }
    List<Piece> pieces = new ArrayList<>();
    Chunk.Place start = top;
    for (long at = top.offset() + size; at + 2 * PROBE_BYTES < file.bytes(); at += size) {
      int boundary = TextChunks.likelyBoundary(format, probe(file, at));
      if (boundary > 0) {
        long cut = at + boundary;
        pieces.add(new Piece(file.bytes(), start, cut));
        // Lines are counted from the cut, since those before it have not been read.
        start =
            top.after(cut - top.offset(), 1 - top.line())
                .with(new Chunk.Member(0, "from byte " + cut));
      }
    }
    pieces.add(new Piece(file.bytes(), start, Long.MAX_VALUE));
    return pieces;
  }

  private byte[] probe(FileStore.Entry file, long offset) throws IOException {
    try (InputStream bytes = store.open(file, offset, offset + PROBE_BYTES)) {
      return bytes.readNBytes(PROBE_BYTES);
    }
  }

  private record PieceChunks(Chunks chunks, long firstByte) implements SplitReader {
    @Override
    public @Nullable Chunk next() throws IOException {
      return chunks.next();
    }

    @Override
    public Chunk.Place place() {
      return chunks.place();
    }

    @Override
    public long storedBytesRead() {
      return place().offset() - firstByte;
    }

    @Override
    public void close() throws IOException {
      chunks.close();
    }
  }
}
