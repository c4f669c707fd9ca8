package io.millrace.catalog;

import static java.util.Objects.requireNonNullElse;

import io.millrace.catalog.CommitPrecondition.Pulled;
import io.millrace.columns.Interval;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A commit that hid rows, or that can be undone. The hidden files are kept for as long as the
 * catalog remembers it.
 *
 * @param number that of its commit
 * @param killed whether some of the files have been deleted early
 * @param pull how it moved the watermark, if it was a pull
 */
public record Change(
    long number,
    long time,
    Kind kind,
    @Nullable String job,
    List<Part> parts,
    boolean killed,
    @Nullable Pulled pull,
    RejectSwap rejects) {
  public Change {
    // Before format 4, manifests had no rejects.
    rejects = requireNonNullElse(rejects, RejectSwap.NONE);
  }

  /**
   * What it did to the rejects.
   *
   * @param hidden the files that it unlisted or narrowed, as they were before
   * @param wrote the paths that it listed or narrowed
   */
  public record RejectSwap(List<RejectFile> hidden, List<String> wrote) {
    public static final RejectSwap NONE = new RejectSwap(List.of(), List.of());

    RejectSwap plus(RejectSwap more) {
      return new RejectSwap(
          Stream.concat(hidden.stream(), more.hidden.stream()).toList(),
          Stream.concat(wrote.stream(), more.wrote.stream()).toList());
    }
  }

  /** The names are part of the format. */
  public enum Kind {
    /** A job that does not append; a first load hides nothing. Before format 4, also a replay. */
    REPLACE,
    /** It hides no rows. */
    REPLAY,
    /** An incremental pull that only added rows, or had none. */
    PULL,
    DROP,
    /** A compaction task. */
    COMPACT,
    /** Background compaction. */
    MERGE,
    ROLLBACK;

    /** The others leave the rows as they were, or as they had been before. */
    public boolean canBeUndone() {
      return this != MERGE && this != ROLLBACK;
    }

    /** Whether a job brought in the rows that it wrote. */
    public boolean isLoad() {
      return this == REPLACE || this == REPLAY || this == PULL;
    }
  }

  /**
   * What happened in one region.
   *
   * @param wrote the paths of the files that took the hidden rows' place
   * @param ids for a drop, the Druid identifier that each hidden path had
   */
  public record Part(
      Interval region, List<Served> hidden, List<String> wrote, Map<String, String> ids) {
    Part without(Predicate<Served> gone) {
      return new Part(region, hidden.stream().filter(gone.negate()).toList(), wrote, ids);
    }
  }

  public List<Served> hidden() {
    return parts.stream().flatMap(part -> part.hidden.stream()).toList();
  }

  public long filesWritten() {
    return parts.stream().flatMap(part -> part.wrote.stream()).distinct().count();
  }

  /** From the start of its first region to the end of its last. */
  public Interval extent() {
    return new Interval(
        parts.stream().mapToLong(part -> part.region.start()).min().orElse(0),
        parts.stream().mapToLong(part -> part.region.end()).max().orElse(0));
  }

  Change with(List<Part> others, boolean lostFiles) {
    return new Change(number, time, kind, job, others, killed || lostFiles, pull, rejects);
  }

  Change with(RejectSwap other) {
    return new Change(number, time, kind, job, parts, killed, pull, other);
  }

  /** Whether it is a replay that added no rows. */
  boolean isIdleReplay() {
    return kind == Kind.REPLAY && parts.isEmpty();
  }

  Change pulling(Pulled move) {
    return new Change(number, time, kind, job, parts, killed, move, rejects);
  }
}
