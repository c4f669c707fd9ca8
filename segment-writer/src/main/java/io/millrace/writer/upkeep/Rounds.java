package io.millrace.writer.upkeep;

import io.millrace.catalog.Catalog;
import io.millrace.catalog.Catalogs;
import io.millrace.fleet.client.Specs;
import io.millrace.fleet.kafka.BrokerHealth;
import io.millrace.fleet.kafka.Table;
import io.millrace.fleet.protocol.Counter;
import io.millrace.fleet.protocol.PipelineState;
import io.millrace.fleet.stage.Problems;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;

/**
 * Goes round a writer's datasources. Work that fails is a problem of its datasource, and work that
 * has not ended is passed over, so neither holds up another's.
 */
final class Rounds {
  private final Ownership ownership;
  private final Specs specs;
  private final Table<PipelineState> ledger;
  private final Catalogs catalogs;
  private final Problems problems;
  private final BrokerHealth broker;
  private final Set<String> underWay = ConcurrentHashMap.newKeySet();

  /** For each datasource, how many commits had ended when its catalog was last read. */
  private final Map<String, Long> readAt = new ConcurrentHashMap<>();

  /** Work on one datasource, whose cached catalog is up to date. */
  interface Work {
    void on(String datasource) throws IOException;
  }

  Rounds(
      Ownership ownership,
      Specs specs,
      Table<PipelineState> ledger,
      Catalogs catalogs,
      Problems problems,
      BrokerHealth broker) {
    this.ownership = ownership;
    this.specs = specs;
    this.ledger = ledger;
    this.catalogs = catalogs;
    this.problems = problems;
    this.broker = broker;
  }

  /** Begins one round. The catalogs are at most {@code age} old. */
  void run(String activity, Duration age, Executor threads, Work work) {
    Map<String, Long> commits = new TreeMap<>();
    specs.recent(Duration.ofSeconds(1)).forEach(each -> commits.put(each.id().datasource(), 0L));
    for (PipelineState each : ledger.recent(age).values()) {
      commits.merge(each.id().datasource(), each.counts().get(Counter.COMMITS_ENDED), Long::sum);
    }
    commits.forEach(
        (datasource, ended) -> {
          String subject = activity + " of " + datasource;
          if (!ownership.owns(datasource)) {
            problems.clear(subject);
          } else if (underWay.add(subject)) {
            threads.execute(() -> attempt(subject, datasource, ended, work));
          }
        });
  }

  private void attempt(String subject, String datasource, Long commitsEnded, Work work) {
    try {
      if (!commitsEnded.equals(readAt.get(datasource))) {
        catalogs.latest(datasource, Catalog::number);
        readAt.put(datasource, commitsEnded);
      }
      work.on(datasource);
      problems.clear(subject);
    } catch (IOException | RuntimeException | LinkageError | StackOverflowError e) {
      if (ownership.owns(datasource) && !broker.isLost()) {
        problems.report(subject, Problems.describe(e));
      }
    } finally {
      underWay.remove(subject);
    }
  }
}
