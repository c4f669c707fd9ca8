package io.millrace.catalog;

import io.millrace.columns.Interval;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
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
    CommitPrecondition.@Nullable Pulled pull) {
  /** The names are part of the format. */
  public enum Kind {
    /** A job that does not append, or a replay. A replay hides nothing, nor does a first load. */
    REPLACE,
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
      return this == REPLACE || this == PULL;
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
    return new Change(number, time, kind, job, others, killed || lostFiles, pull);
  }

  Change pulling(CommitPrecondition.Pulled move) {
    return new Change(number, time, kind, job, parts, killed, move);
  }
}
