package io.millrace.control;

import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Multimaps;
import io.millrace.fleet.protocol.Counter;
import io.millrace.fleet.protocol.Counts;
import io.millrace.fleet.protocol.PipelineState;
import jakarta.inject.Singleton;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;

/** Recent readings of the ledger. Each replica keeps its own, from when it started. */
@Singleton
public final class History {
  private static final long LEAST_GAP_MILLIS = 1_500;
  private static final long RATE_MILLIS = 30_000;
  private static final long KEPT_MILLIS = 3_600_000;
  private static final int MAX_POINTS = 900;

  private final Map<String, Deque<Point>> points = new HashMap<>();
  private final Deque<Totals> totals = new ArrayDeque<>();

  /**
   * A datasource's counts so far.
   *
   * @param waitingSeconds how long its stream has had events in flight without publishing, but for
   *     those in open segments
   */
  public record Point(long time, long read, long stored, long rejected, long waitingSeconds) {}

  private record Totals(long time, Counts counts) {}

  synchronized void add(List<PipelineState> states, long now) {
    if (!totals.isEmpty() && now - totals.getLast().time < LEAST_GAP_MILLIS) {
      return;
    }
    totals.add(new Totals(now, sum(states)));
    while (totals.size() > 2 && now - totals.getFirst().time > RATE_MILLIS) {
      totals.removeFirst();
    }
    Multimaps.index(states, state -> state.id().datasource())
        .asMap()
        .forEach((name, own) -> add(name, own, now));
  }

  synchronized List<Point> of(String datasource) {
    return List.copyOf(points.getOrDefault(datasource, new ArrayDeque<>()));
  }

  /** How fast a counter of the whole fleet is rising. */
  synchronized double rate(Counter counter) {
    Totals first = totals.getFirst();
    Totals last = totals.getLast();
    return perSecond(last.counts.get(counter) - first.counts.get(counter), last.time - first.time);
  }

  /** How fast a datasource is being read. */
  synchronized double rate(String datasource) {
    Point last = null;
    Point first = null;
    for (Iterator<Point> back =
            points.getOrDefault(datasource, new ArrayDeque<>()).descendingIterator();
        back.hasNext(); ) {
      Point point = back.next();
      last = requireNonNullElse(last, point);
      if (last.time - point.time > RATE_MILLIS) {
        break;
      }
      first = point;
    }
    return last == null || first == null
        ? 0
        : perSecond(last.read - first.read, last.time - first.time);
  }

  static Counts sum(Collection<PipelineState> states) {
    return states.stream().map(PipelineState::counts).reduce(Counts.NONE, Counts::plus);
  }

  static long waitingSeconds(Collection<PipelineState> states, long now) {
    return states.stream().mapToLong(state -> state.waitingMillis(now)).max().orElse(0) / 1_000;
  }

  private void add(String datasource, Collection<PipelineState> states, long now) {
    Counts counts = sum(states);
    Deque<Point> own = points.computeIfAbsent(datasource, same -> new ArrayDeque<>());
    own.add(
        new Point(
            now,
            counts.get(Counter.READ),
            counts.get(Counter.STORED),
            counts.get(Counter.REJECTED),
            waitingSeconds(states, now)));
    while (own.size() > MAX_POINTS || now - own.getFirst().time > KEPT_MILLIS) {
      own.removeFirst();
    }
  }

  private static double perSecond(long count, long millis) {
    // A count falls when a job that failed is forgotten.
    return millis == 0 ? 0 : 1_000.0 * (double) Math.max(0, count) / (double) millis;
  }
}
