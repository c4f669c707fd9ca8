package io.millrace.connector;

import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.protocol.PipelineState;
import io.millrace.fleet.protocol.Reading;
import io.millrace.fleet.protocol.StoredSpec;
import io.millrace.pipeline.Pipeline;
import io.millrace.source.ConnectorContext;
import io.millrace.source.read.Splits;

/** What the stages that plan and read need to know of the fleet's jobs. */
interface KnownJobs {
  /** Learns of a job before it is planned. A later attempt gets the spec of the first. */
  void admit(PipelineId job);

  StoredSpec spec(PipelineId job);

  Pipeline pipeline(Reading reading);

  default Pipeline pipeline(PipelineId job) {
    return pipeline(Reading.of(job));
  }

  PipelineState state(PipelineId job);

  /** A job's input, with no more reach than its sender has. */
  Splits input(PipelineId job);

  /** What sinks are opened with. */
  ConnectorContext connectors();
}
