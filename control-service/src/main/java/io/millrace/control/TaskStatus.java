package io.millrace.control;

import io.millrace.columns.Interval;
import io.millrace.fleet.protocol.Job;
import org.jspecify.annotations.Nullable;

/** How a task stands. Druid gives the status under two names, and scripts use both. */
public record TaskStatus(
    String id,
    String groupId,
    String type,
    String createdTime,
    String queueInsertionTime,
    String statusCode,
    String status,
    String runnerStatusCode,
    long duration,
    Location location,
    String dataSource,
    @Nullable String errorMsg) {
  /** A task runs on the whole fleet, so it has no place of its own. */
  public record Location(@Nullable String host, int port, int tlsPort) {}

  static TaskStatus of(Tasks.Entry task) {
    Job job = task.job();
    String created = Interval.iso(task.submittedAt());
    return new TaskStatus(
        task.id(),
        task.id(),
        task.type(),
        created,
        created,
        job.status(),
        job.status(),
        job.isOver() ? "NONE" : "RUNNING",
        job.endedAt() == null ? -1 : job.endedAt() - task.submittedAt(),
        new Location(null, -1, -1),
        task.state().id().datasource(),
        job.failure());
  }
}
