package io.millrace.control;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableSet;
import com.google.common.primitives.Longs;
import io.millrace.columns.Interval;
import io.millrace.dialect.CompiledSpec;
import io.millrace.fleet.admin.Submitter;
import io.millrace.fleet.admin.Submitters;
import io.millrace.fleet.client.FleetClient;
import io.millrace.fleet.kafka.Precondition;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.spec.SpecException;
import jakarta.ws.rs.BadRequestException;
import jakarta.ws.rs.DefaultValue;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.QueryParam;
import jakarta.ws.rs.core.MediaType;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Druid's API for tasks. */
@Path("/druid")
@Produces(MediaType.APPLICATION_JSON)
public final class TasksApi {
  private static final ImmutableSet<String> STATES =
      ImmutableSet.of("pending", "waiting", "running", "complete");

  private final Submitters submitters;
  private final FleetClient client;
  private final Tasks tasks;

  /** The reply to a task. */
  public record Accepted(
      String task, @JsonInclude(JsonInclude.Include.NON_EMPTY) List<String> warnings) {
    public Accepted {
      // A reply leaves them out when there are none.
      warnings = requireNonNullElse(warnings, List.of());
    }

    static Accepted of(Submitter.Accepted job) {
      return new Accepted(requireNonNull(job.id().job()), job.warnings());
    }

    static Accepted of(PipelineId task) {
      return new Accepted(requireNonNull(task.job()), List.of());
    }
  }

  /** The reply to a question about a task. */
  public record StatusReply(String task, TaskStatus status) {}

  /** A task's spec, without its secrets. */
  public record PayloadReply(String task, JsonNode payload) {}

  TasksApi(Submitters submitters, FleetClient client, Tasks tasks) {
    this.submitters = submitters;
    this.client = client;
    this.tasks = tasks;
  }

  @POST
  @Path("indexer/v1/task")
  public Accepted submit(byte[] spec) {
    String text = new String(spec, UTF_8);
    String id = CompiledSpec.parse(text).path("id").textValue();
    if (id != null && (id.isBlank() || id.contains("/"))) {
      throw new SpecException("$.id", "an id is not blank, and has no slash");
    }
    Submitter submitter = submitters.forApi();
    if (id == null) {
      return Accepted.of(submitter.task(text));
    }
    requireNew(id);
    return new Accepted(
        id, submitter.task(text, new Precondition("task " + id, () -> requireNew(id))).warnings());
  }

  @GET
  @Path("indexer/v1/task/{id}")
  public PayloadReply payload(String id) {
    return new PayloadReply(id, tasks.get(id).spec());
  }

  @GET
  @Path("indexer/v1/task/{id}/status")
  public StatusReply status(String id) {
    return new StatusReply(id, TaskStatus.of(tasks.get(id)));
  }

  @POST
  @Path("indexer/v1/taskStatus")
  public Map<String, TaskStatus> statuses(byte[] ids) {
    Set<String> wanted = Set.copyOf(Bodies.list(ids, String[].class));
    return tasks.all().stream()
        .filter(task -> wanted.contains(task.id()))
        .collect(Collectors.toMap(Tasks.Entry::id, TaskStatus::of, (newer, older) -> newer));
  }

  @GET
  @Path("indexer/v1/task/{id}/reports")
  public TaskReport report(String id) {
    return TaskReport.of(tasks.get(id));
  }

  /** A negative offset counts from the end. */
  @GET
  @Path("indexer/v1/task/{id}/log")
  @Produces("text/plain;charset=UTF-8")
  public byte[] log(String id, @QueryParam("offset") long offset) {
    byte[] log = TaskReport.log(tasks.get(id)).getBytes(UTF_8);
    return Arrays.copyOfRange(
        log,
        (int) Longs.constrainToRange(offset < 0 ? log.length + offset : offset, 0, log.length),
        log.length);
  }

  @POST
  @Path("indexer/v1/task/{id}/shutdown")
  public Accepted shutDown(String id) {
    shutDown(tasks.get(id));
    return new Accepted(id, List.of());
  }

  @POST
  @Path("indexer/v1/datasources/{dataSource}/shutdownAllTasks")
  public Map<String, String> shutDownAll(String dataSource) {
    tasks.all().stream()
        .filter(task -> task.state().id().datasource().equals(dataSource))
        .forEach(this::shutDown);
    return Map.of("dataSource", dataSource);
  }

  /** No task waits for a slot, so none is ever pending or waiting. */
  @GET
  @Path("indexer/v1/tasks")
  public List<TaskStatus> list(
      @QueryParam("state") @Nullable String state,
      @QueryParam("datasource") @Nullable String datasource,
      @QueryParam("type") @Nullable String type,
      @QueryParam("createdTimeInterval") @Nullable String created,
      @QueryParam("max") @DefaultValue("2147483647") int max) {
    if (state != null && !STATES.contains(Ascii.toLowerCase(state))) {
      throw new BadRequestException(
          "Invalid task state[" + state + "]. Must be one of " + STATES + ".");
    }
    Interval time = Bodies.interval(created);
    return tasks.all().stream()
        .filter(
            task ->
                state == null
                    || state.equalsIgnoreCase(task.job().isOver() ? "complete" : "running"))
        .filter(
            task -> (type == null || type.equals(task.type())) && time.contains(task.submittedAt()))
        .filter(task -> datasource == null || datasource.equals(task.state().id().datasource()))
        .limit(Math.max(0, max))
        .map(TaskStatus::of)
        .toList();
  }

  @GET
  @Path("indexer/v1/{state:pending|waiting|running|complete}Tasks")
  public List<TaskStatus> listInState(
      String state,
      @QueryParam("datasource") @Nullable String datasource,
      @QueryParam("type") @Nullable String type) {
    return list(state, datasource, type, null, Integer.MAX_VALUE);
  }

  private void requireNew(String id) {
    if (tasks.find(id).isPresent()) {
      throw new BadRequestException("Task[" + id + "] already exists");
    }
  }

  private void shutDown(Tasks.Entry task) {
    if (!task.job().isOver()) {
      client.cancel(task.state().id(), "Shutdown request from user");
    }
  }
}
