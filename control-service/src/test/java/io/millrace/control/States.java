package io.millrace.control;

import io.millrace.fleet.protocol.Counter;
import io.millrace.fleet.protocol.Counts;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.protocol.PipelineState;
import io.millrace.ingest.Findings;

/** Pipelines as the ledger topic shows them. */
final class States {
  private States() {}

  static PipelineState stream(String datasource, Counts counts) {
    return PipelineState.empty(PipelineId.stream(datasource)).plus(counts, Findings.NONE);
  }

  static PipelineState job(Counts counts) {
    return PipelineState.empty(new PipelineId("weir", "index_weir_1")).plus(counts, Findings.NONE);
  }

  static PipelineState havingRead(String datasource, long events) {
    return stream(datasource, Counts.of(Counter.READ, events));
  }
}
