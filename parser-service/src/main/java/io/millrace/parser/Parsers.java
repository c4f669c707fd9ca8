package io.millrace.parser;

import io.micrometer.core.instrument.MeterRegistry;
import io.millrace.fleet.ledger.Tally;
import io.millrace.fleet.protocol.BlockContext;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.stage.StageContext;
import io.millrace.ingest.Ingester;
import io.millrace.pipeline.Pipeline;
import io.millrace.sink.Loader;
import io.millrace.sink.RetryPolicy;
import io.millrace.source.ConnectorContext;
import java.time.Duration;

/** Makes what parses one pipeline in one task. */
record Parsers(ConnectorContext connectors, MeterRegistry metrics, Duration usualPeriod) {
  Parser toSegments(StageContext context, PipelineId id, Pipeline pipeline) {
    return new Parser(
        context,
        pipeline,
        BlockContext.of(id, pipeline, usualPeriod),
        new Ingester(pipeline, connectors::compile, context.clock()),
        new Tally(metrics, context, id));
  }

  SinkWriter toSink(StageContext context, PipelineId id, Pipeline pipeline, RetryPolicy retries) {
    return new SinkWriter(
        context,
        pipeline,
        new Loader(pipeline, connectors, retries),
        new Tally(metrics, context, id));
  }
}
