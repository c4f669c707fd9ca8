package io.millrace.connector;

import static java.util.Objects.requireNonNull;

import io.millrace.catalog.Catalog;
import io.millrace.catalog.Watermark;
import io.millrace.fleet.Fleet;
import io.millrace.fleet.client.FleetClient;
import io.millrace.fleet.kafka.Replicas;
import io.millrace.fleet.protocol.Job;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.protocol.PipelineState;
import io.millrace.fleet.protocol.StoredSpec;
import io.millrace.pipeline.Source;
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

  private final Fleet fleet;
  private final Supplier<Replicas> replicas;

  /** Each datasource's last pull, once the catalog has been read after it. */
  private final Map<String, PipelineId> readAfter = new HashMap<>();

  PullSchedule(Fleet fleet, Supplier<Replicas> replicas) {
    this.fleet = fleet;
    this.replicas = replicas;
  }

  void run(List<StoredSpec> streams) {
    Set<String> subjects = new HashSet<>();
    for (StoredSpec stream : streams) {
      if (fleet.specs().source(stream) instanceof Source.Pulls source
          && replicas.get().roster().owns(stream.id().datasource())) {
        subjects.add(subject(stream.id().datasource()));
        run(stream, source.period());
      }
    }
    List.copyOf(fleet.problems().current().keySet()).stream()
        .filter(subject -> subject.startsWith(subject("")) && !subjects.contains(subject))
        .forEach(fleet.problems()::clear);
  }

  private void run(StoredSpec stream, Duration period) {
    String datasource = stream.id().datasource();
    Optional<StoredSpec> last =
        fleet.specs().refresh().stream()
            .filter(each -> each.id().isPull() && each.id().datasource().equals(datasource))
            .max(Comparator.comparingLong(StoredSpec::time));
    if (last.isEmpty() || isDue(stream, period, last.get(), fleet.accounts().refresh())) {
      new FleetClient(fleet).send(stream.pulling());
    }
  }

  private boolean isDue(
      StoredSpec stream, Duration period, StoredSpec last, Map<String, PipelineState> accounts) {
    Job job = requireNonNull(PipelineState.latest(last.id(), accounts).job());
    if (!job.isOver()) {
      return false;
    }
    String subject = subject(stream.id().datasource());
    long missed = missedUpTo(last.id());
    if (job.failure() != null) {
      fleet.problems().report(subject, job.failure());
    } else if (missed > 0) {
      fleet.problems().report(subject, Watermark.missedWarning(missed));
    } else {
      fleet.problems().clear(subject);
    }
    Duration wait = job.failure() == null ? period : Collections.min(List.of(period, RETRY));
    return stream.time() > last.time()
        || System.currentTimeMillis() >= last.time() + wait.toMillis();
  }

  private long missedUpTo(PipelineId pull) {
    String datasource = pull.datasource();
    if (!pull.equals(readAfter.get(datasource))) {
      fleet.catalogs().latest(datasource, Catalog::number);
      readAfter.put(datasource, pull);
    }
    return fleet.catalogs().cached(datasource, catalog -> catalog.watermark().audit().missed());
  }

  private static String subject(String datasource) {
    return "last pull of " + datasource;
  }
}
