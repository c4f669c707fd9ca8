package io.millrace.connector;

import static java.util.Objects.requireNonNull;

import io.millrace.catalog.Catalog;
import io.millrace.catalog.Catalogs;
import io.millrace.catalog.Watermark;
import io.millrace.fleet.client.FleetClient;
import io.millrace.fleet.client.Specs;
import io.millrace.fleet.kafka.Replicas;
import io.millrace.fleet.protocol.Job;
import io.millrace.fleet.protocol.JobSpec;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.protocol.StoredSpec;
import io.millrace.fleet.protocol.StreamSpec;
import io.millrace.fleet.stage.Problems;
import io.millrace.pipeline.Source;
import java.time.Clock;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/**
 * Starts the jobs of the streams that pull. Should two replicas both start a pull, the catalog
 * refuses the second to commit.
 */
final class PullSchedule {
  private static final Duration RETRY = Duration.ofMinutes(1);

  private final Specs specs;
  private final Problems problems;
  private final FleetClient client;
  private final Clock clock;
  private final Catalogs catalogs;
  private final Supplier<Replicas> replicas;

  /** Each datasource's last pull, once the catalog has been read after it. */
  private final Map<String, PipelineId> readAfter = new HashMap<>();

  PullSchedule(
      Specs specs,
      Problems problems,
      FleetClient client,
      Clock clock,
      Catalogs catalogs,
      Supplier<Replicas> replicas) {
    this.specs = specs;
    this.problems = problems;
    this.client = client;
    this.clock = clock;
    this.catalogs = catalogs;
    this.replicas = replicas;
  }

  void run(List<StreamSpec> streams) {
    Set<String> subjects = new HashSet<>();
    for (StreamSpec stream : streams) {
      if (specs.source(stream) instanceof Source.Pulls source
          && replicas.get().roster().owns(stream.id().datasource())) {
        subjects.add(subject(stream.id().datasource()));
        run(stream, source.period());
      }
    }
    List.copyOf(problems.current().keySet()).stream()
        .filter(subject -> subject.startsWith(subject("")) && !subjects.contains(subject))
        .forEach(problems::clear);
  }

  private void run(StreamSpec stream, Duration period) {
    String datasource = stream.id().datasource();
    Optional<StoredSpec> last =
        specs.refresh().stream()
            .filter(
                each -> each instanceof JobSpec.Pull && each.id().datasource().equals(datasource))
            .max(Comparator.comparingLong(StoredSpec::time));
    if (last.isPresent()) {
      Job job = requireNonNull(client.latestAttempt(last.get().id()).job());
      if (job.isOver()) {
        reportOn(last.get(), job);
      }
      if (!isDue(stream, period, last.get(), job, clock.millis())) {
        return;
      }
    }
    client.send(stream.pulling(clock.millis()));
  }

  /** A changed spec is pulled at once, and a failed pull is tried again within a minute. */
  static boolean isDue(StreamSpec stream, Duration period, StoredSpec last, Job job, long now) {
    Duration wait = job.failure() == null ? period : Collections.min(List.of(period, RETRY));
    return job.isOver() && (stream.time() > last.time() || now >= last.time() + wait.toMillis());
  }

  private void reportOn(StoredSpec last, Job job) {
    String subject = subject(last.id().datasource());
    long missed = missedUpTo(last.id());
    if (job.failure() != null) {
      problems.report(subject, job.failure());
    } else if (missed > 0) {
      problems.report(subject, Watermark.missedWarning(missed));
    } else {
      problems.clear(subject);
    }
  }

  private long missedUpTo(PipelineId pull) {
    String datasource = pull.datasource();
    if (!pull.equals(readAfter.get(datasource))) {
      catalogs.latest(datasource, Catalog::number);
      readAfter.put(datasource, pull);
    }
    return catalogs.cached(datasource, catalog -> catalog.watermark().audit().missed());
  }

  private static String subject(String datasource) {
    return "last pull of " + datasource;
  }
}
