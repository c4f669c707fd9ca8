package io.millrace.writer.upkeep;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.Multimaps;
import io.millrace.fleet.client.Specs;
import io.millrace.fleet.kafka.Broker;
import io.millrace.fleet.kafka.Table;
import io.millrace.fleet.kafka.Topics;
import io.millrace.fleet.protocol.Counts;
import io.millrace.fleet.protocol.Frame;
import io.millrace.fleet.protocol.Job;
import io.millrace.fleet.protocol.MaintenanceTask;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.protocol.PipelineState;
import io.millrace.fleet.protocol.Report;
import io.millrace.fleet.protocol.StoredSpec;
import io.millrace.fleet.protocol.Topic;
import java.time.Instant;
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
 * Forgets old tasks in two steps, either of which may be repeated. The coordinator passes a task's
 * counts on, and a later round deletes the task. A job's attempts go together.
 */
final class Retirement {
  private static final int PULLS_KEPT = 20;

  private final Specs specs;
  private final Table<MaintenanceTask> maintenance;
  private final Table<PipelineState> ledger;
  private final Broker broker;
  private final Topics topics;
  private final Ownership ownership;

  Retirement(
      Specs specs,
      Table<MaintenanceTask> maintenance,
      Table<PipelineState> ledger,
      Broker broker,
      Topics topics,
      Ownership ownership) {
    this.specs = specs;
    this.maintenance = maintenance;
    this.ledger = ledger;
    this.broker = broker;
    this.topics = topics;
    this.ownership = ownership;
  }

  /** Forgets the tasks that ended before a time, and the pulls that have many newer ones. */
  void run(Instant cutOff) {
    // The ledger is read first, so that each of its tasks is in the tables that are read after.
    ListMultimap<String, PipelineState> tasks =
        byDatasource(
            ledger.refresh().values().stream().filter(each -> each.job() != null),
            PipelineState::id);
    ListMultimap<String, StoredSpec> jobs =
        byDatasource(specs.refresh().stream().filter(each -> each.id().isJob()), StoredSpec::id);
    ListMultimap<String, MaintenanceTask> others =
        byDatasource(maintenance.refresh().values().stream(), MaintenanceTask::id);
    for (String datasource : tasks.keySet()) {
      List<Collection<PipelineState>> due =
          due(
              tasks.get(datasource),
              jobs.get(datasource),
              others.get(datasource),
              cutOff.toEpochMilli());
      if (!due.isEmpty()) {
        forget(due);
      }
    }
  }

  private void forget(List<Collection<PipelineState>> due) {
    send(
        Topic.REPORTS,
        ids(due.stream()),
        id -> Frame.encode(new Report.Retired(id, Counts.NONE, specs.known(id) != null)));
    // The ledger goes last, since a task that it lacks looks new.
    for (Topic table : List.of(Topic.SPECS, Topic.CHORES, Topic.LEDGER)) {
      send(table, ids(due.stream().filter(Retirement::isEmptied)), id -> null);
    }
  }

  private void send(
      Topic topic, List<PipelineId> tasks, Function<PipelineId, byte @Nullable []> value) {
    Map<String, byte @Nullable []> records = new HashMap<>();
    tasks.forEach(id -> records.put(id.key(), value.apply(id)));
    broker.send(topics.name(topic), records);
  }

  /** The attempts of each task that is old enough, and is not the latest of its kind. */
  private List<Collection<PipelineState>> due(
      List<PipelineState> tasks,
      List<StoredSpec> jobSpecs,
      List<MaintenanceTask> others,
      long cutOff) {
    List<PipelineId> jobs =
        jobSpecs.stream()
            .sorted(Comparator.comparingLong(StoredSpec::time).reversed())
            .map(each -> each.id().atAttempt(1))
            .distinct()
            .toList();
    List<PipelineId> pulls = jobs.stream().filter(PipelineId::isPull).toList();
    Set<PipelineId> surplus = pulls.stream().skip(PULLS_KEPT).collect(Collectors.toSet());
    Set<PipelineId> latest = new HashSet<>();
    jobs.stream().findFirst().ifPresent(latest::add);
    pulls.stream().findFirst().ifPresent(latest::add);
    others.stream()
        .max(Comparator.comparingLong(MaintenanceTask::submittedAt))
        .ifPresent(task -> latest.add(task.id()));
    return Multimaps.index(tasks, each -> each.id().atAttempt(1)).asMap().entrySet().stream()
        .filter(task -> !latest.contains(task.getKey()))
        .filter(
            task ->
                endedBefore(
                    task.getValue(), surplus.contains(task.getKey()) ? Long.MAX_VALUE : cutOff))
        .map(Map.Entry::getValue)
        .toList();
  }

  private boolean endedBefore(Collection<PipelineState> attempts, long time) {
    // An attempt that has yet to report is not in the ledger.
    List<Job> jobs = attempts.stream().map(each -> requireNonNull(each.job())).toList();
    boolean mayGoOn =
        specs.known(attempts.iterator().next().id()) != null
            && jobs.stream().allMatch(Job::startedOver);
    return !mayGoOn
        && jobs.stream()
            .allMatch(
                job ->
                    job.phase() == Job.Phase.ENDED && requireNonNullElse(job.endedAt(), 0L) < time);
  }

  private static boolean isEmptied(Collection<PipelineState> attempts) {
    return attempts.stream().allMatch(each -> each.counts().equals(Counts.NONE));
  }

  private static List<PipelineId> ids(Stream<Collection<PipelineState>> tasks) {
    return tasks.flatMap(Collection::stream).map(PipelineState::id).toList();
  }

  private <T> ListMultimap<String, T> byDatasource(Stream<T> all, Function<T, PipelineId> id) {
    return Multimaps.index(
        all.filter(each -> ownership.owns(id.apply(each).datasource())).iterator(),
        each -> id.apply(each).datasource());
  }
}
