package io.millrace.control;

import com.google.common.base.Ascii;
import io.millrace.fleet.client.Specs;
import io.millrace.fleet.kafka.Broker;
import io.millrace.fleet.kafka.Topics;
import io.millrace.fleet.ledger.Ledger;
import io.millrace.fleet.protocol.Job;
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
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;

/** What the fleet is doing now. */
@Path("/millrace/v1")
@Produces(MediaType.APPLICATION_JSON)
public final class StatusApi {
  /** Each reads all that the fleet parses. */
  private static final int MAX_TAILS = 4;

  private final Tasks tasks;
  private final Specs specs;
  private final Datasources datasources;
  private final Broker broker;
  private final Topics topics;
  private final History history;
  private final StatusReader reader;
  private final Semaphore tails = new Semaphore(MAX_TAILS);

  /**
   * A task, and how far it has got.
   *
   * @param done from 0 to 1
   */
  public record JobProgress(TaskStatus task, String phase, double done, Ledger ledger) {}

  StatusApi(
      Tasks tasks,
      Specs specs,
      Datasources datasources,
      Broker broker,
      Topics topics,
      History history,
      StatusReader reader) {
    this.tasks = tasks;
    this.specs = specs;
    this.datasources = datasources;
    this.broker = broker;
    this.topics = topics;
    this.history = history;
    this.reader = reader;
  }

  @GET
  @Path("status")
  public FleetStatus status() {
    return reader.read();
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
    return tasks.all().stream().limit(Math.max(0, max)).map(StatusApi::progress).toList();
  }

  @GET
  @Path("jobs/{id}")
  public JobProgress job(String id) {
    return progress(tasks.get(id));
  }

  /** JSON lines with no end. While no rows come, empty lines do. */
  @GET
  @Path("datasources/{name}/tail")
  @Produces("text/plain;charset=UTF-8")
  @Blocking
  public Multi<String> tail(String name) {
    if (specs.pipeline(datasources.spec(name)).hasSink()) {
      throw new BadRequestException(name + " writes to a sink, so its rows pass no topic");
    }
    if (!tails.tryAcquire()) {
      throw new ServiceUnavailableException(MAX_TAILS + " others are following rows already");
    }
    Tail tail = new Tail(broker, topics, name);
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
        job.hasSucceeded() ? 1 : task.state().shareDone(),
        task.ledger());
  }
}
