package io.millrace.connector;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.math.IntMath;
import com.google.common.primitives.Ints;
import com.google.common.util.concurrent.UncheckedExecutionException;
import io.millrace.catalog.CommitPrecondition;
import io.millrace.chunk.BadInputException;
import io.millrace.chunk.Chunk;
import io.millrace.chunk.Split;
import io.millrace.chunk.StartOverException;
import io.millrace.columns.Json;
import io.millrace.fleet.Fleet;
import io.millrace.fleet.client.FleetClient;
import io.millrace.fleet.process.Problems;
import io.millrace.fleet.protocol.Counter;
import io.millrace.fleet.protocol.Counts;
import io.millrace.fleet.protocol.JobSpec;
import io.millrace.fleet.protocol.Message;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.protocol.Report;
import io.millrace.fleet.protocol.StoredSpec;
import io.millrace.fleet.protocol.Topic;
import io.millrace.fleet.rejects.Standing;
import io.millrace.fleet.stage.StageContext;
import io.millrace.pipeline.Pipeline;
import io.millrace.pipeline.RateLimit;
import io.millrace.pipeline.RowSink;
import io.millrace.pipeline.Sink;
import io.millrace.pipeline.Source;
import io.millrace.pipeline.Tuning;
import io.millrace.source.SplitList;
import io.millrace.source.Splits;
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

  private final Fleet fleet;
  private final StageContext context;
  private final Workers workers;
  private final Map<PipelineId, Future<SplitList>> underWay = new HashMap<>();

  Planner(Fleet fleet, StageContext context, Workers workers) {
    this.fleet = fleet;
    this.context = context;
    this.workers = workers;
  }

  void handle(Message.Plan plan) {
    PipelineId id = plan.id();
    StoredSpec job = submission(id);
    Future<SplitList> listing =
        underWay.computeIfAbsent(id, same -> workers.start(() -> list(job)));
    try {
      deal(
          id,
          fleet.specs().pipeline(job),
          listing.get(workers.patienceMillis(), TimeUnit.MILLISECONDS));
    } catch (TimeoutException e) {
      if (!new FleetClient(fleet).account(id).hasFailed()) {
        context.send(Topic.SPLITS, context.partition(), plan);
        return;
      }
      listing.cancel(true);
      giveUp(id, e);
    } catch (ExecutionException | UncheckedExecutionException e) {
      giveUp(id, e);
    } catch (InterruptedException e) {
      throw new InterruptException(e);
    }
    underWay.remove(id);
  }

  void close() {
    underWay.values().forEach(listing -> listing.cancel(true));
  }

  /** Submitting a later attempt twice does no harm, since nothing is planned for it. */
  private StoredSpec submission(PipelineId id) {
    if (id.attempt() > 1 && !underWay.containsKey(id)) {
      new FleetClient(fleet)
          .send(
              ((JobSpec) fleet.specs().submission(id.atAttempt(1)))
                  .as(id, context.clock().millis()));
    }
    return fleet.specs().submission(id);
  }

  private SplitList list(StoredSpec job) throws IOException {
    Source source = fleet.specs().source(job);
    if (source instanceof Source.Rejects) {
      return rejects(job);
    }
    Splits input = workers.input(job);
    try {
      SplitList list =
          input.list(
              job.id().attempt() == 1 && fleet.specs().pipeline(job).sink() == null
                  ? SplitList.Purpose.JOB
                  : SplitList.Purpose.JOB_UNDIVIDED);
      Sink sink = fleet.specs().pipeline(job).sink();
      if (sink != null) {
        try (RowSink probe = sink.open(fleet.surroundings(null).plugins())) {
          probe.beginJob(list.splits());
        }
      }
      return list;
    } finally {
      workers.hold(input, job.id());
    }
  }

  private SplitList rejects(StoredSpec job) {
    Standing standing = new Standing(fleet);
    Optional<PipelineId> other = standing.otherRunning(job.id());
    if (other.isPresent()) {
      throw new BadInputException(
          "wait for the job "
              + other.get().job()
              + " to end; until then it is not known which rejects stand");
    }
    SplitList list = new SplitList(SplitList.Purpose.JOB);
    list.add("the rejects", 0, null);
    list.replay(new CommitPrecondition.Replayed(standing.earlierReaders(job.id().datasource())));
    return list;
  }

  private void giveUp(PipelineId id, Exception cause) {
    context.report(
        new Report.Failed(
            id,
            Counts.NONE,
            Problems.describe(cause),
            cause.getCause() instanceof StartOverException));
    context.report(new Report.Planned(id, Counts.NONE, true, 0, null, null, null));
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
    List<Split> closing =
        pipeline.sink() != null && pipeline.sink().closesJob()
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
            tuning.append() || pipeline.sink() != null || list.mustAppend(),
            tuning.maxRejects(),
            tuning.maxRejectShare(),
            tuning.emptied(),
            list.basis()));
    int shards = Ints.saturatedCast(1 + bytes / BYTES_PER_SHARD);
    int longest = splits.stream().mapToInt(split -> Json.write(split).length).max().orElse(1);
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
