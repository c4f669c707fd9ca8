package io.millrace.fleet.window;

import com.google.common.collect.Sets;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.stage.Problems;
import java.time.Clock;
import java.util.HashSet;
import java.util.Set;

/** Reports each stream whose rows a task still holds long after they were due. */
public final class LagWatch {
  /** A busy machine alone makes a stream with a short period this late. */
  private static final long TOLERATED_MILLIS = 10_000;

  private final String work;
  private final Windows windows;
  private final Problems problems;
  private final Clock clock;
  private final Set<PipelineId> late = new HashSet<>();

  /** {@code work} names what the task does, such as "roll-up". */
  public LagWatch(String work, Windows windows, Problems problems, Clock clock) {
    this.work = work;
    this.windows = windows;
    this.problems = problems;
    this.clock = clock;
  }

  /** A stream that is {@code parked} has a problem that says why. */
  public void check(Set<PipelineId> parked) {
    Set<PipelineId> before = Set.copyOf(late);
    late.clear();
    windows.waiting().stream()
        .filter(id -> !id.isJob() && !parked.contains(id) && isLate(id))
        .forEach(late::add);
    Sets.difference(before, late).forEach(id -> problems.clear(subject(id)));
    for (PipelineId id : late) {
      problems.report(
          subject(id),
          "rows have waited for over a publish period. If they span very many segments, check"
              + " their timestamps, or use a coarser segmentGranularity");
    }
  }

  /** The task has ended, and whichever takes over speaks for itself. */
  public void clear() {
    late.forEach(id -> problems.clear(subject(id)));
  }

  private boolean isLate(PipelineId id) {
    return windows.ready(id, 1).stream().anyMatch(this::isLate);
  }

  private boolean isLate(Window window) {
    long period = window.key().context().publishPeriodMillis();
    return clock.millis() - window.deadline() > Math.max(period, TOLERATED_MILLIS);
  }

  private String subject(PipelineId id) {
    return "late " + work + " of " + id.datasource();
  }
}
