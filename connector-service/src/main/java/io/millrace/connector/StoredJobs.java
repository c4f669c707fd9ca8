package io.millrace.connector;

import io.millrace.fleet.access.AccessPolicy;
import io.millrace.fleet.access.ConnectorContexts;
import io.millrace.fleet.client.FleetClient;
import io.millrace.fleet.client.Specs;
import io.millrace.fleet.protocol.JobSpec;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.protocol.PipelineState;
import io.millrace.fleet.protocol.Reading;
import io.millrace.fleet.protocol.StoredSpec;
import io.millrace.pipeline.Pipeline;
import io.millrace.source.BatchSource;
import io.millrace.source.ConnectorContext;
import io.millrace.source.read.Splits;
import java.time.Clock;
import java.util.function.Function;

/**
 * The jobs in the fleet's topics.
 *
 * @param replays gives the rejects that a replay reads
 */
record StoredJobs(
    Specs specs,
    FleetClient client,
    ConnectorContexts contexts,
    AccessPolicy access,
    Function<JobSpec.Replay, BatchSource> replays,
    Clock clock)
    implements KnownJobs {
  /** Storing a later attempt twice does no harm, since that plans nothing. */
  @Override
  public void admit(PipelineId job) {
    JobSpec first = (JobSpec) specs.get(job.atAttempt(1));
    if (job.attempt() > 1) {
      client.send(first.as(job, clock.millis()));
    }
  }

  @Override
  public StoredSpec spec(PipelineId job) {
    return specs.get(job);
  }

  @Override
  public Pipeline pipeline(Reading reading) {
    return specs.pipeline(reading);
  }

  @Override
  public PipelineState state(PipelineId job) {
    return client.state(job);
  }

  @Override
  public Splits input(PipelineId id) {
    StoredSpec job = specs.get(id);
    Pipeline pipeline = specs.pipeline(job);
    return new Splits(
        job instanceof JobSpec.Replay replay ? pipeline.reading(replays.apply(replay)) : pipeline,
        contexts.within(
            job instanceof JobSpec.Batch batch && batch.fileRoots() != null
                ? access.current().withRoots(batch.fileRoots())
                : null));
  }

  @Override
  public ConnectorContext connectors() {
    return contexts.unrestricted();
  }
}
