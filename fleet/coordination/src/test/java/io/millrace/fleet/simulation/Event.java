package io.millrace.fleet.simulation;

import io.millrace.columns.Interval;
import io.millrace.fleet.protocol.PipelineId;

/**
 * An input event, which is known by its number in a history.
 *
 * @param partition of its stream's topic; 0 for a job
 */
record Event(int number, PipelineId pipeline, Interval hour, int partition, long offset) {}
