package io.millrace.fleet.protocol;

import static java.util.Objects.requireNonNullElse;

import io.millrace.ingest.Findings;
import io.millrace.pipeline.Tuning;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * All that the stages have reported about one pipeline.
 *
 * @param holdings the events that each task last said it had staged
 * @param waitingSince since when a stream has had events in flight without publishing any, leaving
 *     out those that are {@code open}
 * @param open set while a stream has events in segments that it keeps open
 */
public record PipelineState(
    PipelineId id,
    Counts counts,
    List<Holding> holdings,
    Findings findings,
    @Nullable Job job,
    @Nullable Long waitingSince,
    @Nullable Open open) {

  /** How much of a job is building and publishing, after all is parsed. */
  private static final double WRITING_SHARE = 0.25;

  /** No task has this id, since theirs end in a random part. */
  private static final String FORGOTTEN = "forgotten";

  /** Events staged by the task that reads one partition of a hop. */
  public record Holding(Hop hop, int partition, long events) {}

  /**
   * Events that are in flight by design, and so not late.
   *
   * @param inRollup those that have yet to be sent to a writer
   * @param until when they are due to be published, at the latest
   */
  public record Open(long events, long inRollup, long until) {}

  public static PipelineState empty(PipelineId id) {
    return new PipelineState(
        id, Counts.NONE, List.of(), Findings.NONE, id.isJob() ? Job.SUBMITTED : null, null, null);
  }

  /** Holds the counts of a datasource's forgotten tasks. It has no {@link #job}, and no spec. */
  public static PipelineState ofForgotten(String datasource) {
    return new PipelineState(
        new PipelineId(datasource, FORGOTTEN),
        Counts.NONE,
        List.of(),
        Findings.NONE,
        null,
        null,
        null);
  }

  /** The account of a job's latest attempt. */
  public static PipelineState latest(PipelineId job, Map<String, PipelineState> accounts) {
    PipelineState account = accounts.getOrDefault(job.key(), empty(job));
    return account.job != null && account.job.startedOver()
        ? latest(job.atAttempt(job.attempt() + 1), accounts)
        : account;
  }

  public PipelineState plus(Counts more, Findings found) {
    return new PipelineState(
        id, counts.plus(more), holdings, findings.plus(found), job, waitingSince, open);
  }

  public PipelineState with(Job changed) {
    return new PipelineState(id, counts, holdings, findings, changed, waitingSince, open);
  }

  public PipelineState keeping(@Nullable Open rows) {
    return new PipelineState(id, counts, holdings, findings, job, waitingSince, rows);
  }

  public PipelineState holding(Hop hop, int partition, long events) {
    List<Holding> changed = new ArrayList<>(holdings);
    changed.removeIf(holding -> holding.hop == hop && holding.partition == partition);
    if (events != 0) {
      changed.add(new Holding(hop, partition, events));
    }
    changed.sort(Comparator.comparing(Holding::hop).thenComparingInt(Holding::partition));
    return new PipelineState(id, counts, changed, findings, job, waitingSince, open);
  }

  /** What is on a hop's topic, or staged by its readers. */
  public long pending(Hop hop) {
    return counts.inTransit(hop)
        + holdings.stream().filter(holding -> holding.hop == hop).mapToLong(Holding::events).sum();
  }

  /** Whether it has events in blocks, on their way to a segment. */
  public boolean hasBlocks() {
    return pending(Hop.PARSED) != 0 || pending(Hop.ROLLED_UP) != 0;
  }

  /** Starts a stream's wait, starts it again because something was published, or ends it. */
  public PipelineState timed(long now, boolean published) {
    Long since = published || waitingSince == null ? Long.valueOf(now) : waitingSince;
    boolean waits = job == null && inFlight() != (open == null ? 0 : open.events);
    return new PipelineState(id, counts, holdings, findings, job, waits ? since : null, open);
  }

  /** How long it has had events that it should publish. Its coordinator may have stopped since. */
  public long waitingMillis(long now) {
    long since = Math.min(requireNonNullElse(waitingSince, now), open == null ? now : open.until);
    return Math.max(0, now - since);
  }

  public long inFlight() {
    return pending(Hop.PARSED) + pending(Hop.ROLLED_UP) + unpublished();
  }

  /** The rejects among what is in flight. */
  public long rejectsUnderWay() {
    return counts.get(Counter.REJECTS_SENT) - counts.get(Counter.REJECTS_ENDED);
  }

  public long unpublished() {
    return counts.get(Counter.UPLOADED)
        - counts.get(Counter.STORED)
        - counts.get(Counter.ABANDONED)
        - counts.get(Counter.REJECTS_ENDED);
  }

  /** Whether this is a job that will replace data of a datasource, and has not yet committed. */
  public boolean isReplacing(String datasource) {
    return job != null
        && !job.append()
        && id.datasource().equals(datasource)
        && job.phase().compareTo(Job.Phase.READING) >= 0
        && job.phase().compareTo(Job.Phase.WRITING) <= 0;
  }

  /** Why a job that has read all its input must fail, if it must. */
  public Optional<String> failure(Tuning limits) {
    return failure(limits, counts.get(Counter.READ));
  }

  /** The same for one that may read more. */
  public Optional<String> earlyFailure(Tuning limits) {
    return failure(limits, Long.MAX_VALUE);
  }

  private Optional<String> failure(Tuning limits, long read) {
    return findings.failure(
        read, counts.get(Counter.REJECTED), limits.maxRejects(), limits.maxRejectShare());
  }

  /** How much of a job is done, from 0 to 1. */
  public double shareDone() {
    double parsed =
        Math.max(
                share(counts.get(Counter.FILE_BYTES_READ), counts.get(Counter.FILE_BYTES_PLANNED)),
                counts.get(Counter.FILE_BYTES_PLANNED) > 0
                    ? 0
                    : share(
                        counts.get(Counter.SPLITS_FINISHED), counts.get(Counter.SPLITS_PLANNED)))
            * share(counts.get(Counter.RAW_BYTES_RECEIVED), counts.get(Counter.RAW_BYTES_SENT));
    long kept =
        counts.get(Counter.READ) - counts.get(Counter.FILTERED) - counts.get(Counter.REJECTED);
    return parsed
        * (1
            - WRITING_SHARE
            + WRITING_SHARE
                * share(counts.get(Counter.UPLOADED), kept + counts.get(Counter.REJECTS_SENT)));
  }

  private static double share(long part, long whole) {
    return whole == 0 ? 0 : (double) part / whole;
  }

  public boolean holdsForgotten() {
    return FORGOTTEN.equals(id.job());
  }

  public boolean hasFailed() {
    return job != null && job.failure() != null;
  }
}
