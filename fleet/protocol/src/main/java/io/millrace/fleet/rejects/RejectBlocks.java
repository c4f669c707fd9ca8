package io.millrace.fleet.rejects;

import com.google.common.io.ByteArrayDataOutput;
import com.google.common.io.ByteStreams;
import com.google.common.primitives.Bytes;
import io.millrace.catalog.RejectFile;
import io.millrace.chunk.Provenance;
import io.millrace.fleet.protocol.BlockContext;
import io.millrace.fleet.protocol.Frame;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The blocks in which rejects travel to a writer, as rows do. */
public final class RejectBlocks {
  private static final int TARGET_BYTES = 1 << 20;

  private RejectBlocks() {}

  /** Some rejects that go into one file, and how many they are. */
  public record Block(BlockContext.Rejects shared, int count, byte[] bytes) {}

  /** Gathers the rejects of one batch. */
  public static final class Builder {
    private final List<Block> blocks = new ArrayList<>();
    private final Map<BlockContext.Rejects, List<byte[]>> waiting = new LinkedHashMap<>();

    /** {@code past} is set if a replay has rejected it again. */
    public void add(Reject reject, Provenance.@Nullable Past past) {
      RejectFile.Rejecter first =
          past == null
              ? null
              : new RejectFile.Rejecter(past.job(), past.source(), past.rejectedAt());
      byte[] whole = reject.provenance() == null ? null : encode(reject);
      if (whole != null && whole.length <= Frame.MAX_PAYLOAD_BYTES) {
        waiting(RejectFile.Kind.EVENTS, first).add(whole);
      } else {
        reject.pieces().forEach(piece -> waiting(RejectFile.Kind.LISTED, first).add(encode(piece)));
      }
    }

    public List<Block> build() {
      waiting.forEach(this::cut);
      return blocks;
    }

    private List<byte[]> waiting(RejectFile.Kind kind, RejectFile.@Nullable Rejecter first) {
      return waiting.computeIfAbsent(
          new BlockContext.Rejects(kind, first), same -> new ArrayList<>());
    }

    private void cut(BlockContext.Rejects shared, List<byte[]> rejects) {
      for (int from = 0, to = 1; from < rejects.size(); from = to++) {
        long bytes = rejects.get(from).length;
        while (to < rejects.size() && bytes + rejects.get(to).length <= TARGET_BYTES) {
          bytes += rejects.get(to++).length;
        }
        blocks.add(
            new Block(
                shared, to - from, Bytes.concat(rejects.subList(from, to).toArray(byte[][]::new))));
      }
    }
  }

  /** Throws {@link IllegalArgumentException} if the bytes are no block of rejects. */
  public static List<Reject> decode(byte[] block) {
    List<Reject> rejects = new ArrayList<>();
    try (DataInputStream in = new DataInputStream(new ByteArrayInputStream(block))) {
      for (Reject reject = Reject.readFrom(in); reject != null; reject = Reject.readFrom(in)) {
        rejects.add(reject);
      }
    } catch (IOException e) {
      throw new IllegalArgumentException("a block of rejects is cut short", e);
    }
    return rejects;
  }

  private static byte[] encode(Reject reject) {
    ByteArrayDataOutput out = ByteStreams.newDataOutput();
    try {
      reject.writeTo(out);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return out.toByteArray();
  }
}
