package io.millrace.source;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import io.millrace.catalog.CommitPrecondition;
import io.millrace.chunk.Split;
import io.millrace.columns.Interval;
import io.millrace.columns.Json;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The splits of a job, as its inputs list them. */
public final class SplitList {
  /** Why the splits are wanted. */
  public enum Purpose {
    /** To show rows. Nothing is divided, and nothing is left out for having been stored before. */
    GLANCE,
    JOB,
    /**
     * For a job that cannot start over, or has had to: a file might be divided in the wrong place,
     * so none is.
     */
    JOB_UNDIVIDED
  }

  private final Purpose purpose;
  private final List<Split> splits = new ArrayList<>();
  private int part;
  private @Nullable CommitPrecondition basis;
  private boolean mustAppend;

  public SplitList(Purpose purpose) {
    this.purpose = purpose;
  }

  public Purpose purpose() {
    return purpose;
  }

  /** The details are a record, which {@link Split#details(Class)} gives back. */
  public void add(String name, long bytes, java.lang.@Nullable Record details) {
    splits.add(
        new Split(
            name,
            bytes,
            part,
            splits.size(),
            details == null ? null : Json.read(Json.write(details), JsonNode.class)));
  }

  public List<Split> splits() {
    return Collections.unmodifiableList(splits);
  }

  public @Nullable CommitPrecondition basis() {
    return basis;
  }

  /** How many rows a pull has found behind its look-back, that were not there for the last. */
  public long missedRows() {
    return basis instanceof CommitPrecondition.Pulled pull
        ? pull.to().audit().missed() - pull.from().audit().missed()
        : 0;
  }

  /** Whether the rows are only some of those of their intervals, whatever the spec says. */
  public boolean mustAppend() {
    return mustAppend;
  }

  public void pull(CommitPrecondition.Pulled pulled, boolean isTail) {
    basis = pulled;
    mustAppend = isTail;
  }

  public void replay(CommitPrecondition.Replayed replayed) {
    basis = replayed;
  }

  public void reread(Interval interval, List<String> paths) {
    CommitPrecondition.Reread earlier =
        basis instanceof CommitPrecondition.Reread reread
            ? reread
            : new CommitPrecondition.Reread(List.of(), List.of());
    basis =
        new CommitPrecondition.Reread(
            ImmutableList.copyOf(Iterables.concat(earlier.intervals(), List.of(interval))),
            ImmutableList.copyOf(Iterables.concat(earlier.paths(), paths)));
  }

  /** The splits that follow belong to the next of the source's parts. */
  public void nextPart() {
    part++;
  }
}
