package io.millrace.writer.upkeep;

import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Multimaps;
import io.millrace.fleet.Fleet;
import io.millrace.fleet.protocol.Counts;
import io.millrace.fleet.protocol.Frame;
import io.millrace.fleet.protocol.Job;
import io.millrace.fleet.protocol.MaintenanceTask;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.protocol.PipelineState;
import io.millrace.fleet.protocol.Report;
import io.millrace.fleet.protocol.StoredSpec;
import io.millrace.fleet.protocol.Topic;
import io.millrace.fleet.rejects.Standing;
import java.time.Duration;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Forgets old tasks in two steps, either of which may be repeated. The catalog takes a task's
 * counts from its account, and a later round deletes the task. A job's attempts go together.
 */
final class Retirement {
  private static final int PULLS_KEPT = 20;

  /** Tasks fall due together, since telling which are needed can mean reading all rejects. */
  private static final Duration LONGEST_STEP = Duration.ofHours(1);

  private final Fleet fleet;

  /** The jobs that were found to be needed since the cut-off last moved. */
  private final Set<PipelineId> needed = new HashSet<>();

  private long cutOff;

  Retirement(Fleet fleet) {
    this.fleet = fleet;
  }

  void run(String datasource) {
    moveCutOff();
    List<Collection<PipelineState>> due = due(datasource);
    Set<PipelineId> ids = accounts(due.stream()).map(PipelineState::id).collect(Collectors.toSet());
    if (ids.isEmpty()) {
      return;
    }
    needed.addAll(new Standing(fleet).needed(datasource, ids));
    List<Collection<PipelineState>> spare = due.stream().filter(task -> !isNeeded(task)).toList();
    send(
        Topic.REPORTS,
        accounts(spare.stream()),
        id -> Frame.encode(new Report.Retired(id, Counts.NONE)));
    // The account goes last, since a task without one looks new.
    for (Topic table : List.of(Topic.SPECS, Topic.CHORES, Topic.LEDGER)) {
      send(table, accounts(spare.stream().filter(Retirement::isEmptied)), id -> null);
    }
  }

  private void moveCutOff() {
    long keep = fleet.settings().upkeep().keepTasks().toMillis();
    long step = Math.max(1, Math.min(keep, LONGEST_STEP.toMillis()));
    long moved = (System.currentTimeMillis() - keep) / step * step;
    if (moved != cutOff) {
      cutOff = moved;
      needed.clear();
    }
  }

  /** The accounts of each task that is old enough, and is not the latest of its kind. */
  private List<Collection<PipelineState>> due(String datasource) {
    // Accounts are read first, so that each one's task is in the tables read after.
    List<PipelineState> accounts =
        fleet.accounts().refresh().values().stream()
            .filter(each -> each.job() != null && each.id().datasource().equals(datasource))
            .toList();
    List<PipelineId> jobs =
        fleet.specs().refresh().stream()
            .filter(each -> each.id().isJob() && each.id().datasource().equals(datasource))
            .sorted(Comparator.comparingLong(StoredSpec::time).reversed())
            .map(each -> each.id().atAttempt(1))
            .distinct()
            .toList();
    List<PipelineId> pulls = jobs.stream().filter(PipelineId::isPull).toList();
    Set<PipelineId> surplus = pulls.stream().skip(PULLS_KEPT).collect(Collectors.toSet());
    Set<PipelineId> latest = new HashSet<>();
    jobs.stream().findFirst().ifPresent(latest::add);
    pulls.stream().findFirst().ifPresent(latest::add);
    fleet.chores().refresh().values().stream()
        .filter(chore -> chore.id().datasource().equals(datasource))
        .max(Comparator.comparingLong(MaintenanceTask::submittedAt))
        .ifPresent(chore -> latest.add(chore.id()));
    return Multimaps.index(accounts, each -> each.id().atAttempt(1)).asMap().entrySet().stream()
        .filter(task -> !latest.contains(task.getKey()) && !isNeeded(task.getValue()))
        .filter(
            task ->
                endedBefore(
                    task.getValue(), surplus.contains(task.getKey()) ? Long.MAX_VALUE : cutOff))
        .map(Map.Entry::getValue)
        .toList();
  }

  private boolean endedBefore(Collection<PipelineState> attempts, long time) {
    // An attempt that has yet to report has no account.
    PipelineState first = attempts.iterator().next();
    boolean mayGoOn =
        fleet.specs().known(first.id()) != null
            && attempts.stream().allMatch(each -> each.job() != null && each.job().startedOver());
    return !mayGoOn
        && attempts.stream()
            .map(PipelineState::job)
            .allMatch(
                job ->
                    job != null
                        && job.phase() == Job.Phase.ENDED
                        && requireNonNullElse(job.endedAt(), 0L) < time);
  }

  private boolean isNeeded(Collection<PipelineState> attempts) {
    return attempts.stream().map(PipelineState::id).anyMatch(needed::contains);
  }

  private static boolean isEmptied(Collection<PipelineState> attempts) {
    return attempts.stream().allMatch(each -> each.counts().equals(Counts.NONE));
  }

  private static Stream<PipelineState> accounts(Stream<Collection<PipelineState>> tasks) {
    return tasks.flatMap(Collection::stream);
  }

  private void send(
      Topic topic, Stream<PipelineState> accounts, Function<PipelineId, byte @Nullable []> value) {
    Map<String, byte @Nullable []> records = new HashMap<>();
    accounts.forEach(each -> records.put(each.id().key(), value.apply(each.id())));
    fleet.broker().send(fleet.topics().name(topic), records);
  }
}
