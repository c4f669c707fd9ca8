package io.millrace.connector;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.math.IntMath;
import com.google.common.primitives.Ints;
import io.millrace.chunk.BadInputException;
import io.millrace.chunk.Chunk;
import io.millrace.chunk.Split;
import io.millrace.chunk.StartOverException;
import io.millrace.columns.Json;
import io.millrace.fleet.protocol.Counter;
import io.millrace.fleet.protocol.Counts;
import io.millrace.fleet.protocol.Frame;
import io.millrace.fleet.protocol.Message;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.protocol.Report;
import io.millrace.fleet.protocol.Topic;
import io.millrace.fleet.rejects.JobInput;
import io.millrace.fleet.stage.Faults;
import io.millrace.fleet.stage.Problems;
import io.millrace.fleet.stage.StageContext;
import io.millrace.pipeline.Pipeline;
import io.millrace.pipeline.RateLimit;
import io.millrace.pipeline.RowSink;
import io.millrace.pipeline.Sink;
import io.millrace.pipeline.Tuning;
import io.millrace.source.SplitList;
import io.millrace.source.read.Splits;
import java.io.IOException;
import java.math.RoundingMode;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.kafka.common.errors.InterruptException;

/** Lists a job's splits once, and deals them into lanes that replicas read side by side. */
final class Planner {
  /** A lane's list travels with it, so it is kept short. */
  private static final int MAX_SPLITS_PER_LANE = 2_000;

  private static final int MAX_LANE_BYTES = 512 << 10;
  private static final long BYTES_PER_SHARD = 1L << 30;

  private final StageContext context;
  private final KnownJobs jobs;
  private final Workers workers;
  private final Map<PipelineId, Future<SplitList>> underWay = new HashMap<>();

  Planner(StageContext context, KnownJobs jobs, Workers workers) {
    this.context = context;
    this.jobs = jobs;
    this.workers = workers;
  }

  void handle(Message.Plan plan) {
    PipelineId id = plan.id();
    try {
      SplitList list =
          underWay
              .computeIfAbsent(id, this::startListing)
              .get(workers.patienceMillis(), TimeUnit.MILLISECONDS);
      deal(id, jobs.pipeline(id), list);
    } catch (TimeoutException e) {
      if (!jobs.state(id).hasFailed()) {
        context.send(Topic.SPLITS, context.partition(), plan);
        return;
      }
      giveUp(id, e);
    } catch (ExecutionException e) {
      giveUp(id, e);
    } catch (InterruptedException e) {
      throw new InterruptException(e);
    } catch (RuntimeException | Error e) {
      Faults.rethrowUnlessOwn(e);
      giveUp(id, e);
    }
    Optional.ofNullable(underWay.remove(id)).ifPresent(listing -> listing.cancel(true));
  }

  void close() {
    underWay.values().forEach(listing -> listing.cancel(true));
  }

  /** The broker is asked on this thread, so that whatever the other throws is the job's own. */
  private Future<SplitList> startListing(PipelineId id) {
    jobs.admit(id);
    return workers.start(() -> list(id));
  }

  private SplitList list(PipelineId id) throws IOException {
    Sink sink = jobs.pipeline(id).destination() instanceof Sink target ? target : null;
    Splits input = jobs.input(id);
    try {
      SplitList list =
          input.list(
              id.attempt() == 1 && sink == null
                  ? SplitList.Purpose.JOB
                  : SplitList.Purpose.JOB_UNDIVIDED);
      if (sink != null && id.kind() != PipelineId.Kind.REPLAY) {
        try (RowSink probe = sink.open(jobs.connectors().plugins())) {
          probe.beginJob(list.splits());
        }
      }
      return list;
    } finally {
      workers.hold(input, id);
    }
  }

  private void giveUp(PipelineId id, Throwable cause) {
    context.report(
        new Report.Failed(
            id,
            Counts.NONE,
            Problems.describe(cause),
            cause.getCause() instanceof StartOverException));
    context.report(new Report.Planned(id, Counts.NONE, true, 0, null, null, null, null));
  }

  /** A rate is kept by one process, so a job that has one gets one lane. */
  private int lanes(RateLimit pace) {
    int most = context.partitions(Topic.SPLITS);
    return pace.hasRate() ? 1 : pace.channels() > 0 ? Math.min(pace.channels(), most) : most;
  }

  private void deal(PipelineId id, Pipeline pipeline, SplitList list) {
    Tuning tuning = pipeline.tuning();
    List<Split> splits = list.splits();
    long bytes = splits.stream().mapToLong(Split::bytes).sum();
    int longest = splits.stream().mapToInt(split -> Json.write(split).length).max().orElse(1);
    if (longest > Frame.MAX_PAYLOAD_BYTES) {
      throw new BadInputException("the description of one split is too large for a record");
    }
    List<Split> closing =
        pipeline.destination() instanceof Sink sink && sink.closesJob()
            ? List.of(Split.closing(splits.size()))
            : List.of();
    Counts planned =
        Counts.of(Counter.SPLITS_PLANNED, splits.size() + closing.size())
            .plus(Counter.FILE_BYTES_PLANNED, bytes)
            .plus(Counter.ROWS_MISSED, list.missedRows());
    context.report(
        new Report.Planned(
            id,
            planned,
            tuning.append() || pipeline.destination() instanceof Sink || list.mustAppend(),
            tuning.maxRejects(),
            tuning.maxRejectShare(),
            tuning.emptied(),
            list.basis(),
            id.isReplay()
                ? null
                : JobInput.plan(
                    jobs.spec(id), pipeline.source(), Lists.transform(splits, Split::name))));
    int shards = Ints.saturatedCast(1 + bytes / BYTES_PER_SHARD);

    int perLane =
        Ints.min(
            MAX_SPLITS_PER_LANE,
            MAX_LANE_BYTES / longest,
            IntMath.divide(splits.size(), lanes(tuning.pace()), RoundingMode.CEILING));
    long slot = id.key().hashCode();
    for (List<Split> lane :
        Iterables.concat(
            Lists.partition(splits, Math.max(1, perLane)), Lists.partition(closing, 1))) {
      context.send(Topic.SPLITS, slot++, new Message.Lane(id, lane, Chunk.Place.START, 0, shards));
    }
  }
}
