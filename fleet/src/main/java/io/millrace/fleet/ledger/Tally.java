package io.millrace.fleet.ledger;

import com.google.common.base.Ascii;
import io.micrometer.core.instrument.MeterRegistry;
import io.millrace.fleet.rejects.Reject;
import io.millrace.fleet.streams.Task;
import io.millrace.fleet.wire.Consumed;
import io.millrace.fleet.wire.PipelineId;
import io.millrace.fleet.wire.Report;
import io.millrace.ingest.Outcome;
import io.millrace.pipeline.Pipeline;
import io.millrace.pipeline.Source;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Sends on a batch's rejects, and reports its counts. */
public record Tally(MeterRegistry metrics, Task task, PipelineId id) {
  /** What a sink has taken is stored at once. */
  public static Counts loaded(Outcome outcome) {
    long stored = outcome.read() - outcome.filtered() - outcome.rejected();
    return Counts.stored(stored, stored);
  }

  public void report(Pipeline pipeline, Outcome outcome, Counts more, @Nullable Consumed consumed) {
    outcome.rejections().forEach(rejection -> task.reject(Reject.of(id, rejection)));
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
    task.report(new Report.Counted(id, counts, outcome.findings(), consumed));
  }
}
