package io.millrace.fleet.ledger;

import static java.util.Objects.requireNonNullElse;

import io.millrace.fleet.protocol.Counter;
import io.millrace.fleet.protocol.Counts;
import io.millrace.fleet.protocol.PipelineState;
import io.millrace.ingest.EmptyColumn;
import io.millrace.ingest.Findings;
import io.millrace.ingest.NulledCount;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The balance of a pipeline or datasource, in input events.
 *
 * <p>Every figure but {@code lost} is counted where it happens. {@code lost} is what they leave
 * unexplained, so it is zero when the ledger balances.
 *
 * @param queryable those in flight that a realtime server answers for
 * @param discarded read by a job that then failed
 * @param missed rows that appeared behind the look-back of a pull, and so were never read
 * @param rowsHidden by replacing or dropping; null if some are in adopted segments, which are not
 *     counted
 */
public record Ledger(
    long read,
    long stored,
    long filtered,
    long rejected,
    long inFlight,
    long queryable,
    long discarded,
    long lost,
    long missed,
    long rows,
    long segments,
    long segmentBytes,
    @Nullable Long rowsHidden,
    long segmentsHidden,
    long segmentsRestored,
    long filesDeleted,
    List<Findings.Reject> firstRejects,
    List<NulledCount> notNumbers,
    List<NulledCount> fractionsCut,
    List<EmptyColumn> neverValued) {

  /**
   * The sum of a datasource's stream and jobs, leaving out jobs that failed. A replayed event
   * counts once.
   */
  public static Ledger ofDatasource(Collection<PipelineState> states) {
    return ofDatasource(states, 0);
  }

  /** The same, where a realtime server holds some events. It may be seconds ahead of the ledger. */
  public static Ledger ofDatasource(Collection<PipelineState> states, long live) {
    List<PipelineState> counted =
        states.stream().filter(each -> !each.hasFailed() && !isUndoneReplay(each)).toList();
    Counts counts = sum(counted);
    // After a rebuild, the ledger has not seen the first reading.
    long again = Math.min(counts.get(Counter.READ_AGAIN), counts.get(Counter.REJECTED));
    return of(counted, counts.plus(Counter.READ, -again).plus(Counter.REJECTED, -again), live);
  }

  /** What a task did to its datasource, in words. */
  public String effect() {
    List<String> parts = new ArrayList<>();
    if (segments == 0 && rows > 0) {
      parts.add("wrote " + count(rows, "row") + " to its sink");
    }
    if (segments > 0) {
      parts.add("wrote " + count(rows, "row") + " in " + count(segments, "segment"));
    }
    if (segmentsRestored > 0) {
      parts.add("restored " + count(segmentsRestored, "segment"));
    }
    if (segmentsHidden > 0) {
      parts.add(
          "hid "
              + (rowsHidden == null ? "" : count(rowsHidden, "row") + " in ")
              + count(segmentsHidden, "segment"));
    }
    if (filesDeleted > 0) {
      parts.add("deleted " + count(filesDeleted, "file"));
    }
    return parts.isEmpty() ? "no segment has changed" : String.join(", and ", parts);
  }

  private static String count(long count, String noun) {
    return "%,d %s%s".formatted(count, noun, count == 1 ? "" : "s");
  }

  /** Its events are rejects again. */
  private static boolean isUndoneReplay(PipelineState state) {
    return state.id().isReplay() && state.job() != null && state.job().undoneAt() != null;
  }

  public static Ledger of(Collection<PipelineState> states) {
    return of(states, sum(states), 0);
  }

  private static Counts sum(Collection<PipelineState> states) {
    return states.stream().map(PipelineState::counts).reduce(Counts.NONE, Counts::plus);
  }

  private static Ledger of(Collection<PipelineState> states, Counts counts, long live) {
    Findings findings =
        states.stream().map(PipelineState::findings).reduce(Findings.NONE, Findings::plus);
    long inFlight = states.stream().mapToLong(PipelineState::inFlight).sum();
    long read = counts.get(Counter.READ);
    long stored = counts.get(Counter.STORED);
    long filtered = counts.get(Counter.FILTERED);
    long rejected = counts.get(Counter.REJECTED);
    for (PipelineState each : states) {
      // A stream's rejects are in flight until they are listed. A job's count at once, since its
      // end says when that is.
      long underWay = each.rejectsUnderWay();
      long notYet =
          each.job() == null
              ? Math.min(underWay, each.counts().get(Counter.REJECTED))
              : Math.max(0, underWay - each.inFlight());
      rejected -= notYet;
      inFlight -= underWay - notYet;
    }
    long discarded = counts.get(Counter.DISCARDED) + counts.get(Counter.ABANDONED);
    return new Ledger(
        read,
        stored,
        filtered,
        rejected,
        inFlight,
        Math.max(0, Math.min(live, inFlight)),
        discarded,
        read - stored - filtered - rejected - inFlight - discarded,
        counts.get(Counter.ROWS_MISSED),
        counts.get(Counter.ROWS_STORED),
        counts.get(Counter.SEGMENTS_STORED),
        counts.get(Counter.SEGMENT_BYTES_STORED),
        counts.get(Counter.SEGMENTS_UNCOUNTED) > 0 ? null : counts.get(Counter.ROWS_HIDDEN),
        counts.get(Counter.SEGMENTS_HIDDEN),
        counts.get(Counter.SEGMENTS_RESTORED),
        counts.get(Counter.FILES_DELETED),
        findings.firstRejects(),
        findings.nulled().stream().filter(each -> !each.cut()).toList(),
        findings.nulled().stream().filter(NulledCount::cut).toList(),
        requireNonNullElse(findings.unvalued(), List.of()));
  }
}
