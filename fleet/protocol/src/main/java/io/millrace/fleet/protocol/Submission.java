package io.millrace.fleet.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Ascii;
import io.millrace.catalog.Positions;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * How earlier releases stored a spec of any kind. It is only read, and {@link Frame} converts it.
 */
record Submission(
    PipelineId id,
    String spec,
    String baseDir,
    List<String> files,
    @Nullable List<String> fileRoots,
    boolean attached,
    @Nullable String specFile,
    boolean suspended,
    @Nullable Long submittedAt,
    @Nullable Long replayBefore,
    @Nullable List<PipelineId> mends,
    boolean terminated,
    boolean relayed,
    @Nullable Move move) {
  private static final Pattern NUMBER_TYPE =
      Pattern.compile("(?<=\"type\":\")(?i:long|float|double)(?=\")");

  private static final byte[] OPENING = "{\"type\":\"Submission\"".getBytes(UTF_8);

  /** An {@link OffsetMove} that does not name its type. */
  record Move(List<Positions> to, boolean resume, String claim, long claimedUntil) {}

  static boolean isOne(byte[] json) {
    return Arrays.mismatch(json, OPENING) == OPENING.length;
  }

  StoredSpec typed() {
    long time = requireNonNullElse(submittedAt, 0L);
    // One without a time is from when the type of a dimension could have any letter case.
    String text =
        submittedAt == null
            ? NUMBER_TYPE.matcher(spec).replaceAll(type -> Ascii.toLowerCase(type.group()))
            : spec;
    if (replayBefore != null) {
      return new JobSpec.Replay(id, text, baseDir, time, replayBefore, mends);
    }
    return switch (id.kind()) {
      case STREAM -> new StreamSpec(id, text, baseDir, time, state(), specFile, relayed);
      case PULL -> new JobSpec.Pull(id, text, baseDir, time);
      case REPLAY, TASK -> new JobSpec.Batch(id, text, baseDir, time, files, fileRoots, attached);
    };
  }

  @Override
  public String toString() {
    return "the spec of " + id.key();
  }

  private StreamSpec.State state() {
    if (move != null) {
      return new OffsetMove(move.to, move.resume, move.claim, move.claimedUntil);
    }
    return terminated
        ? StreamSpec.TERMINATED
        : suspended ? StreamSpec.SUSPENDED : StreamSpec.RUNNING;
  }
}
