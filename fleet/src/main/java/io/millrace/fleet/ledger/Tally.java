package io.millrace.fleet.ledger;

import com.google.common.base.Ascii;
import io.micrometer.core.instrument.MeterRegistry;
import io.millrace.fleet.protocol.Counter;
import io.millrace.fleet.protocol.Counts;
import io.millrace.fleet.protocol.OffsetRange;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.protocol.Report;
import io.millrace.fleet.rejects.Reject;
import io.millrace.fleet.stage.StageContext;
import io.millrace.ingest.Outcome;
import io.millrace.pipeline.Pipeline;
import io.millrace.pipeline.Source;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Sends on a batch's rejects, and reports its counts. */
public record Tally(MeterRegistry metrics, StageContext context, PipelineId id) {
  /** What a sink has taken is stored at once. */
  public static Counts loaded(Outcome outcome) {
    long stored = outcome.read() - outcome.filtered() - outcome.rejected();
    return Counts.stored(stored, stored);
  }

  public void report(
      Pipeline pipeline, Outcome outcome, Counts more, @Nullable OffsetRange consumed) {
    outcome.rejections().forEach(rejection -> context.reject(Reject.of(id, rejection)));
    metrics.counter("millrace.stage.events", "stage", "parser").increment((double) outcome.read());
    outcome.rejections().stream()
        .limit(outcome.rejected())
        .collect(
            Collectors.groupingBy(
                rejection -> Ascii.toLowerCase(rejection.cause().kind().name()),
                Collectors.counting()))
        .forEach(
            (kind, count) ->
                metrics
                    .counter("millrace.rejects", "datasource", id.datasource(), "reason", kind)
                    .increment((double) count));
    Counts counts =
        more.plus(Counts.of(outcome))
            .plus(
                Counter.READ_AGAIN,
                pipeline.source() instanceof Source.Rejects ? outcome.read() : 0);
    context.report(new Report.Counted(id, counts, outcome.findings(), consumed));
  }
}
