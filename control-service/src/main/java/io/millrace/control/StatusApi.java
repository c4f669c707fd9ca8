package io.millrace.control;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Ascii;
import com.google.common.collect.Multimaps;
import io.millrace.fleet.Fleet;
import io.millrace.fleet.client.FleetClient;
import io.millrace.fleet.ledger.Lag;
import io.millrace.fleet.ledger.Ledger;
import io.millrace.fleet.protocol.Counter;
import io.millrace.fleet.protocol.Job;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.protocol.PipelineState;
import io.millrace.fleet.protocol.StoredSpec;
import io.millrace.fleet.protocol.Topic;
import io.smallrye.common.annotation.Blocking;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.infrastructure.Infrastructure;
import jakarta.ws.rs.BadRequestException;
import jakarta.ws.rs.DefaultValue;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.QueryParam;
import jakarta.ws.rs.ServiceUnavailableException;
import jakarta.ws.rs.core.MediaType;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;

/** What the fleet is doing now. */
@Path("/millrace/v1")
@Produces(MediaType.APPLICATION_JSON)
public final class StatusApi {
  /** Each reads all that the fleet parses. */
  private static final int MAX_TAILS = 4;

  private final Fleet fleet;
  private final History history;
  private final Semaphore tails = new Semaphore(MAX_TAILS);

  /**
   * A task, and how far it has got.
   *
   * @param done from 0 to 1
   */
  public record JobProgress(TaskStatus task, String phase, double done, Ledger ledger) {}

  StatusApi(Fleet fleet, History history) {
    this.fleet = fleet;
    this.history = history;
  }

  @GET
  @Path("status")
  public FleetStatus status() {
    List<PipelineState> accounts = new FleetClient(fleet).ledgerAccounts();
    history.add(accounts, System.currentTimeMillis());
    Map<String, Lag> lags = Lags.byDatasource(fleet);
    List<FleetStatus.Datasource> datasources = new ArrayList<>();
    new TreeMap<>(Multimaps.index(accounts, account -> account.id().datasource()).asMap())
        .forEach(
            (name, own) ->
                datasources.add(
                    new FleetStatus.Datasource(
                        name,
                        state(name, own),
                        history.rate(name),
                        lags.getOrDefault(name, Lag.NONE).parser(),
                        Ledger.ofDatasource(own))));
    List<FleetStatus.Stage> stages =
        new StageMeter(fleet, history, accounts)
            .stages(lags.values().stream().mapToLong(Lag::parser).sum());
    List<String> problems = fleet.notices().current(subject -> true);
    return new FleetStatus(
        stages,
        history.rate(Counter.STORED),
        datasources,
        problems,
        FleetStatus.Advice.of(
            stages, fleet.topics().partitions(Topic.PARSED), !problems.isEmpty()));
  }

  /** Up to an hour of readings, oldest first. */
  @GET
  @Path("datasources/{name}/history")
  public List<History.Point> history(String name) {
    return history.of(name);
  }

  /** Newest first. */
  @GET
  @Path("jobs")
  public List<JobProgress> jobs(@QueryParam("max") @DefaultValue("100") int max) {
    return new Tasks(fleet)
        .all().stream().limit(Math.max(0, max)).map(StatusApi::progress).toList();
  }

  @GET
  @Path("jobs/{id}")
  public JobProgress job(String id) {
    return progress(new Tasks(fleet).get(id));
  }

  /** JSON lines with no end. While no rows come, empty lines do. */
  @GET
  @Path("datasources/{name}/tail")
  @Produces("text/plain;charset=UTF-8")
  @Blocking
  public Multi<String> tail(String name) {
    if (fleet.specs().pipeline(new Datasources(fleet).spec(name)).sink() != null) {
      throw new BadRequestException(name + " writes to a sink, so its rows pass no topic");
    }
    if (!tails.tryAcquire()) {
      throw new ServiceUnavailableException(MAX_TAILS + " others are following rows already");
    }
    Tail tail = new Tail(fleet, name);
    return Multi.createFrom()
        .items(Stream.generate(tail::next))
        .runSubscriptionOn(Infrastructure.getDefaultWorkerPool())
        .onTermination()
        .invoke(
            () ->
                Infrastructure.getDefaultWorkerPool()
                    .execute(
                        () -> {
                          tails.release();
                          tail.close();
                        }));
  }

  private static JobProgress progress(Tasks.Entry task) {
    Job job = task.job();
    return new JobProgress(
        TaskStatus.of(task),
        Ascii.toLowerCase(job.phase().name()).replace('_', ' '),
        job.hasSucceeded() ? 1 : task.account().shareDone(),
        task.ledger());
  }

  private String state(String datasource, Collection<PipelineState> accounts) {
    StoredSpec stream = fleet.specs().known(PipelineId.stream(datasource));
    if (stream != null && !stream.terminated()) {
      return stream.suspended() ? "suspended" : "streaming";
    }
    List<Job> jobs = accounts.stream().map(PipelineState::job).filter(Objects::nonNull).toList();
    if (jobs.stream().anyMatch(job -> !job.isOver())) {
      return "loading";
    }
    return jobs.stream()
            .max(Comparator.comparingLong(job -> requireNonNullElse(job.endedAt(), Long.MAX_VALUE)))
            .map(Job::failure)
            .isPresent()
        ? "failed"
        : "idle";
  }
}
