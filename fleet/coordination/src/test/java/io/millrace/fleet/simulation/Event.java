package io.millrace.fleet.simulation;

import io.millrace.catalog.Inputs;
import io.millrace.columns.Interval;
import io.millrace.fleet.protocol.PipelineId;
import java.util.List;

/**
 * An input event, which is known by its number in a history.
 *
 * @param partition of its stream's topic; 0 for a job
 */
record Event(int number, PipelineId pipeline, Interval hour, int partition, long offset) {
  /** Whether it is rejected when it is first read. */
  boolean isBad() {
    return number % 5 == 4;
  }

  Inputs input() {
    return pipeline.isJob()
        ? Inputs.ofFiles(List.of("/" + pipeline.job()))
        : Inputs.ofOffsets(new Inputs.Partition("events", "id", partition), offset, offset + 1);
  }
}
