package io.millrace.fleet.ledger;

import com.google.common.base.Ascii;
import io.micrometer.core.instrument.MeterRegistry;
import io.millrace.catalog.OpenSegment;
import io.millrace.columns.Interval;
import io.millrace.fleet.protocol.BlockContext;
import io.millrace.fleet.protocol.Counter;
import io.millrace.fleet.protocol.Counts;
import io.millrace.fleet.protocol.Deadline;
import io.millrace.fleet.protocol.Message;
import io.millrace.fleet.protocol.OffsetRange;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.protocol.Report;
import io.millrace.fleet.protocol.Topic;
import io.millrace.fleet.rejects.Reject;
import io.millrace.fleet.rejects.RejectBlocks;
import io.millrace.fleet.stage.StageContext;
import io.millrace.ingest.Outcome;
import io.millrace.pipeline.Pipeline;
import io.millrace.pipeline.Source;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Sends on a batch's rejects, and reports its counts. */
public record Tally(MeterRegistry metrics, StageContext context, PipelineId id) {
  /** What a sink has taken is stored at once. */
  public static Counts loaded(Outcome outcome) {
    long stored = outcome.read() - outcome.filtered() - outcome.rejected();
    return Counts.stored(stored, stored);
  }

  /** For a job. */
  public void report(Pipeline pipeline, Outcome outcome, Counts more) {
    report(pipeline, outcome, more, null, Deadline.NONE, List.of());
  }

  public void report(
      Pipeline pipeline,
      Outcome outcome,
      Counts more,
      @Nullable OffsetRange consumed,
      Deadline deadline,
      List<OpenSegment.Key> open) {
    long sent = send(outcome.rejections(), consumed, deadline);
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
            .plus(Counter.REJECTS_SENT, sent)
            .plus(Counter.ROLLED_UP_SENT, sent)
            .plus(
                Counter.READ_AGAIN,
                pipeline.source() instanceof Source.Rejects ? outcome.read() : 0);
    context.report(new Report.Counted(id, counts, outcome.findings(), consumed, open));
  }

  /** Sends rejects to the feed, and to one writer. Returns how many the writer gets. */
  private long send(
      List<Outcome.Rejection> rejections, @Nullable OffsetRange consumed, Deadline deadline) {
    RejectBlocks.Builder blocks = new RejectBlocks.Builder();
    for (Outcome.Rejection rejection : rejections) {
      Reject reject = Reject.of(id, rejection, consumed == null ? null : consumed.topicId());
      context.reject(reject);
      blocks.add(reject, rejection.provenance().past());
    }
    long sent = 0;
    for (RejectBlocks.Block block : blocks.build()) {
      BlockContext shared =
          BlockContext.ofRejects(id, consumed == null ? 0 : consumed.epoch(), block.shared());
      context.send(
          Topic.ROLLED_UP,
          id.key().hashCode(),
          new Message.Run(shared, new Interval(0, 0), block.count(), 0, block.count(), deadline),
          block.bytes());
      sent += block.count();
    }
    return sent;
  }
}
