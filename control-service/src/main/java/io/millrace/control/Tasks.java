package io.millrace.control;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Stopwatch;
import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import com.google.common.util.concurrent.Uninterruptibles;
import io.millrace.catalog.CatalogUpdate;
import io.millrace.catalog.Catalogs;
import io.millrace.dialect.CompiledSpec;
import io.millrace.fleet.admin.Submitters;
import io.millrace.fleet.client.FleetClient;
import io.millrace.fleet.client.Specs;
import io.millrace.fleet.kafka.Table;
import io.millrace.fleet.ledger.Ledger;
import io.millrace.fleet.protocol.Counts;
import io.millrace.fleet.protocol.Job;
import io.millrace.fleet.protocol.JobSpec;
import io.millrace.fleet.protocol.MaintenanceTask;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.protocol.PipelineState;
import io.millrace.fleet.protocol.StoredSpec;
import io.millrace.spec.Redaction;
import jakarta.inject.Singleton;
import jakarta.ws.rs.ClientErrorException;
import jakarta.ws.rs.NotFoundException;
import jakarta.ws.rs.ServiceUnavailableException;
import jakarta.ws.rs.core.Response;
import java.time.Clock;
import java.time.Duration;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Batch jobs and maintenance tasks, as the tasks that Druid's API speaks of. */
@Singleton
public final class Tasks {
  private final Specs specs;
  private final Table<MaintenanceTask> maintenance;
  private final Table<PipelineState> states;
  private final FleetClient client;
  private final Submitters submitters;
  private final Clock clock;
  private final Catalogs catalogs;

  public Tasks(
      Specs specs,
      Table<MaintenanceTask> maintenance,
      Table<PipelineState> states,
      FleetClient client,
      Submitters submitters,
      Clock clock,
      Catalogs catalogs) {
    this.specs = specs;
    this.maintenance = maintenance;
    this.states = states;
    this.client = client;
    this.submitters = submitters;
    this.clock = clock;
    this.catalogs = catalogs;
  }

  private static final Duration PATIENCE = Duration.ofMinutes(1);
  private static final LoadingCache<String, JsonNode> SPECS =
      CacheBuilder.newBuilder()
          .weakKeys()
          .expireAfterAccess(Duration.ofMinutes(10))
          .build(CacheLoader.from(text -> Redaction.of(CompiledSpec.parse(text))));

  /** A task, under the id that its sender gave it, if any. Its spec has no secrets. */
  record Entry(String id, String type, long submittedAt, JsonNode spec, PipelineState state) {
    Job job() {
      return requireNonNull(state.job());
    }

    Ledger ledger() {
      return Ledger.of(List.of(state));
    }
  }

  /** Newest first. */
  List<Entry> all() {
    List<StoredSpec> jobs =
        specs.refresh().stream()
            .filter(each -> each.id().isJob() && each.id().attempt() == 1)
            .toList();
    Collection<MaintenanceTask> others = maintenance.refresh().values();
    Map<String, PipelineState> pipelines = states.refresh();
    return Stream.concat(
            jobs.stream()
                .map(
                    job ->
                        entry(
                            job.id(),
                            job instanceof JobSpec.Batch ? null : job.id().kind().type(),
                            job.time(),
                            job.spec(),
                            pipelines)),
            others.stream()
                .map(
                    task ->
                        entry(
                            task.id(),
                            task.type(),
                            task.submittedAt(),
                            requireNonNullElse(task.spec(), "{}"),
                            pipelines)))
        .sorted(Comparator.comparingLong(Entry::submittedAt).reversed())
        .toList();
  }

  Optional<Entry> find(String id) {
    return all().stream()
        .filter(task -> task.id.equals(id) || id.equals(task.state.id().atAttempt(1).job()))
        .findFirst();
  }

  Entry get(String id) {
    return find(id).orElseThrow(() -> new NotFoundException("no task has the id " + id));
  }

  /** Starts a maintenance task on a datasource that has a catalog. */
  PipelineId start(String type, String datasource, CatalogUpdate update) {
    return submitters.forApi().update(type, known(datasource), update);
  }

  PipelineId adopt(String datasource) {
    return client.start(MaintenanceTask.adopt(datasource, clock.millis()));
  }

  /** The name, once its catalog has been read afresh and found to exist. */
  String known(String datasource) {
    if (!catalogs.has(datasource)) {
      throw new NotFoundException("no datasource is named " + datasource);
    }
    return datasource;
  }

  /** For the calls that Druid answers only when they are done. */
  Counts outcome(PipelineId task) {
    Stopwatch waited = Stopwatch.createStarted();
    while (waited.elapsed().compareTo(PATIENCE) < 0) {
      PipelineState state = client.state(task);
      Job job = requireNonNull(state.job());
      if (job.failure() != null) {
        throw new ClientErrorException(job.failure(), Response.Status.CONFLICT);
      }
      if (job.isOver()) {
        return state.counts();
      }
      Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(100));
    }
    throw new ServiceUnavailableException(
        "no writer has done it yet; it goes on as the task " + task.job());
  }

  private static Entry entry(
      PipelineId id,
      @Nullable String type,
      long time,
      String text,
      Map<String, PipelineState> pipelines) {
    JsonNode spec = SPECS.getUnchecked(text);
    String job = requireNonNull(id.job());
    return new Entry(
        id.kind() == PipelineId.Kind.TASK ? spec.path("id").asText(job) : job,
        requireNonNullElse(type, spec.path("type").asText("index_parallel")),
        time,
        spec,
        PipelineState.latest(id, pipelines));
  }
}
