package io.millrace.catalog;

import static java.util.Objects.requireNonNull;

import io.millrace.storage.DeepStorage;
import io.millrace.storage.SafeNames;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.zip.GZIPInputStream;
import org.jspecify.annotations.Nullable;

/**
 * A file of rejected events in deep storage, as the catalog lists it.
 *
 * @param time when it was written
 * @param count what the ledger counts as in flight until it is committed
 * @param bytes its unzipped size
 * @param rejecter null until its first commit
 * @param inputs the file's rejects from any other input no longer count
 * @param groups null if only reading the file tells: it has too many, or some no longer count
 */
public record RejectFile(
    String path,
    Kind kind,
    long time,
    long count,
    long bytes,
    @Nullable Rejecter rejecter,
    Inputs inputs,
    @Nullable List<Group> groups) {
  private static final Pattern PATH =
      Pattern.compile("[^/]+/rejects/([-\\p{XDigit}]{36}|\\.[-\\p{XDigit}]{36}\\.partial)");

  /** What a file holds. The names are part of the format. */
  public enum Kind {
    /** Whole events, which a replay parses again. */
    EVENTS,
    /** Blocks of rows that could not be merged, which a replay builds again. */
    BLOCKS,
    /** What is only listed, such as the pieces of an event that was too large. */
    LISTED,
    /** The rejects of a job that failed, which are listed until the next job ends. */
    FAILED
  }

  /**
   * Who first rejected the events. A replay hands this on to what it rejects again.
   *
   * @param job null for the stream, and for its pulls that append
   * @param source as in {@link Load.Plan}, or 0
   * @param since the loads after this time came after the events
   */
  public record Rejecter(@Nullable String job, long source, long since) {}

  /** Rejects that differ only in their values, which {@code reason} leaves out. */
  public record Group(String kind, @Nullable String field, String reason, long count) {
    public Group counting(long other) {
      return new Group(kind, field, reason, other);
    }
  }

  /** A name that no other upload will use. */
  public static String newPath(String datasource) {
    return SafeNames.of(datasource) + "/rejects/" + UUID.randomUUID();
  }

  static boolean isPath(String path) {
    return PATH.matcher(path).matches();
  }

  /** The unzipped content. Reading it to its end checks it. */
  public InputStream open(DeepStorage storage) throws IOException {
    InputStream zipped = storage.open(path);
    try {
      return new BufferedInputStream(new GZIPInputStream(zipped, 64 << 10));
    } catch (IOException e) {
      zipped.close();
      throw e;
    }
  }

  /** For a file that has been committed. */
  public Rejecter whose() {
    return requireNonNull(rejecter);
  }

  /** The same file, of which only the rejects from these of its inputs count. */
  public RejectFile narrowed(Inputs left) {
    return left.equals(inputs)
        ? this
        : new RejectFile(path, kind, time, count, bytes, rejecter, left, null);
  }

  public RejectFile as(Kind other) {
    return new RejectFile(path, other, time, count, bytes, rejecter, inputs, groups);
  }

  RejectFile of(Rejecter first) {
    return rejecter != null
        ? this
        : new RejectFile(path, kind, time, count, bytes, first, inputs, groups);
  }
}
