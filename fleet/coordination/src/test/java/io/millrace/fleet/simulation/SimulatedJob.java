package io.millrace.fleet.simulation;

import io.millrace.catalog.CommitPrecondition;
import io.millrace.catalog.Inputs;
import io.millrace.catalog.Load;
import io.millrace.catalog.RejectFile;
import io.millrace.fleet.protocol.PipelineId;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A batch job or a replay.
 *
 * @param replayed set for a replay
 */
record SimulatedJob(
    PipelineId id,
    boolean appends,
    List<Split> splits,
    CommitPrecondition.@Nullable Replayed replayed) {
  /** What parsing makes of some events. A replay knows who rejected them first. */
  record Split(List<Event> good, List<Event> bad, RejectFile.@Nullable Rejecter rejecter) {
    static Split firstReading(List<Event> events) {
      return new Split(
          events.stream().filter(event -> !event.isBad()).toList(),
          events.stream().filter(Event::isBad).toList(),
          null);
    }
  }

  Set<Event> good() {
    return splits.stream().flatMap(split -> split.good.stream()).collect(Collectors.toSet());
  }

  Set<Event> bad() {
    return splits.stream().flatMap(split -> split.bad.stream()).collect(Collectors.toSet());
  }

  Load.Plan plan() {
    return new Load.Plan(Inputs.hash(id.key()), Inputs.ofFiles(List.of("/" + id.job())), "{}");
  }
}
