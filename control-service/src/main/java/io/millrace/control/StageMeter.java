package io.millrace.control;

import io.millrace.fleet.protocol.Counter;
import io.millrace.fleet.protocol.Counts;
import io.millrace.fleet.protocol.Hop;
import io.millrace.fleet.protocol.PipelineState;
import java.util.List;
import java.util.function.ToIntFunction;

/** Works out how each stage stands from the ledger, its recent history, and who is in its group. */
record StageMeter(ToIntFunction<String> replicas, History history, List<PipelineState> states) {
  /** A quiet stage has no rate to judge by, and any does at least this many events a second. */
  private static final double LEAST_RATE = 1_000;

  /** A job with this much unparsed is held up by the parsers, and not by its input. */
  private static final long BACKED_UP_BYTES = 48 << 20;

  List<FleetStatus.Stage> stages(long unread) {
    Counts jobs =
        History.sum(
            states.stream().filter(each -> each.job() != null && !each.job().isOver()).toList());
    long jobSeconds =
        seconds(
            jobs.get(Counter.FILE_BYTES_PLANNED) - jobs.get(Counter.FILE_BYTES_READ),
            Math.max(1 << 20, history.rate(Counter.FILE_BYTES_READ)));
    boolean parsersHoldJobs = jobs.inTransit(Hop.RAW) > BACKED_UP_BYTES;
    double read = history.rate(Counter.READ);
    return List.of(
        new FleetStatus.Stage(
            "connector",
            replicas.applyAsInt("connector"),
            history.rate(Counter.RAW_BYTES_SENT),
            "bytes",
            jobs.get(Counter.SPLITS_PLANNED) - jobs.get(Counter.SPLITS_FINISHED),
            "splits",
            0,
            parsersHoldJobs ? 0 : jobSeconds),
        new FleetStatus.Stage(
            "parser",
            replicas.applyAsInt("parser"),
            read,
            "events",
            unread,
            "records",
            0,
            Math.max(seconds(unread, read), parsersHoldJobs ? jobSeconds : 0)),
        reading("rollup", Hop.PARSED),
        reading("writer", Hop.ROLLED_UP));
  }

  private FleetStatus.Stage reading(String name, Hop hop) {
    long waiting = History.sum(states).inTransit(hop);
    long pending = states.stream().mapToLong(state -> state.pending(hop)).sum();
    double rate = history.rate(hop.received);
    return new FleetStatus.Stage(
        name,
        replicas.applyAsInt(name),
        rate,
        "events",
        waiting,
        "events",
        pending - waiting,
        seconds(waiting, rate));
  }

  private static long seconds(long waiting, double rate) {
    return (long) ((double) waiting / Math.max(LEAST_RATE, rate));
  }
}
