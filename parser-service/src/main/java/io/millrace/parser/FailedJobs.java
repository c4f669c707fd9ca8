package io.millrace.parser;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import io.millrace.fleet.protocol.Counts;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.protocol.Report;
import io.millrace.ingest.Findings;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The jobs whose chunks are no longer worth parsing. The tasks of a process share it. */
final class FailedJobs {
  private final Predicate<PipelineId> inLedger;
  private final Cache<PipelineId, String> here =
      CacheBuilder.newBuilder().maximumSize(1_000).build();

  /** {@code inLedger} tells whether a job is known to have failed, or to have been shut down. */
  FailedJobs(Predicate<PipelineId> inLedger) {
    this.inLedger = inLedger;
  }

  void add(PipelineId job, String reason) {
    here.put(job, reason);
  }

  /**
   * What to report in place of parsing a chunk, or null if it should be parsed. A failure in this
   * process is told each time, since the transaction that first told it may have been aborted.
   */
  @Nullable Report excuse(PipelineId job, Counts received) {
    String reason = here.getIfPresent(job);
    if (reason != null) {
      return new Report.Failed(job, received, reason);
    }
    return inLedger.test(job) ? new Report.Counted(job, received, Findings.NONE, null) : null;
  }
}
