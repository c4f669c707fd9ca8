package io.millrace.system.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import io.millrace.connector.ConnectorService;
import io.millrace.fleet.kafka.Broker;
import io.millrace.fleet.ledger.Ledger;
import io.millrace.fleet.protocol.Counter;
import io.millrace.fleet.protocol.Frame;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.protocol.Report;
import io.millrace.fleet.protocol.Topic;
import io.millrace.fleet.upgrade.CoordinationUpgrade;
import io.millrace.parser.ParserService;
import io.millrace.system.fixtures.Checkout;
import io.millrace.system.fixtures.Gauges;
import io.millrace.system.fixtures.InProcessFleet;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.NewPartitions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A fleet whose coordination has one partition, with work left at every step, is divided. */
class CoordinationUpgradeTest {
  private static final List<String> DATASOURCES = List.of("weir", "sluice", "lock", "race", "leat");

  private static final Executor OWN_THREAD = task -> new Thread(task).start();

  @TempDir private Path folder;

  @Test
  void stateAndUnreadReportsMoveToTheirDatasourcesPartitionsOnce() throws Exception {
    try (InProcessFleet fleet = new InProcessFleet(folder, Map.of("partitions", "1"))) {
      String name = fleet.fleet().settings().name();
      Broker.await(
          fleet
              .admin()
              .createPartitions(Map.of(Topic.ROLLED_UP.nameIn(name), NewPartitions.increaseTo(3)))
              .all());
      Path file = Files.write(folder.resolve("events.json"), Gauges.events(0, 10));
      fleet.startAll();
      Lists.transform(DATASOURCES, each -> Gauges.batchSpec(each, file, false, true, "")).stream()
          .map(fleet::submitJob)
          .toList()
          .forEach(fleet::finish);
      Set<String> checkpoints = Set.copyOf(fleet.fleet().checkpoints().refresh().keySet());

      fleet.restart(new ConnectorService(), new ParserService());
      List<PipelineId> running =
          DATASOURCES.stream()
              .map(each -> fleet.submitJob(Gauges.batchSpec(each, file, false, true, "")))
              .toList();
      Checkout.eventually("reports that no coordinator has read")
          .until(() -> isParsed(fleet, running));
      fleet.restart();
      InProcessFleet.createTopic(fleet.admin(), name + ".catalog", 1);

      // Replicas start side by side. One that is fenced tries again, as the restart does.
      Runnable upgrade = new CoordinationUpgrade(fleet.fleet().broker(), name)::run;
      CompletableFuture.allOf(
              CompletableFuture.runAsync(upgrade, OWN_THREAD),
              CompletableFuture.runAsync(upgrade, OWN_THREAD))
          .exceptionally(fenced -> null)
          .join();
      fleet.startAll();
      running.forEach(fleet::finish);

      assertThat(
              Stream.of(Topic.REPORTS, Topic.LEDGER, Topic.CHECKPOINTS)
                  .map(fleet.fleet().topics()::partitions))
          .containsOnly(3);
      assertThat(fleet.fleet().broker().describe(List.of(name + ".catalog"))).isEmpty();
      assertThat(fleet.fleet().checkpoints().refresh().keySet()).containsAll(checkpoints);
      for (String datasource : DATASOURCES) {
        assertThat(fleet.client().ledger(datasource).orElseThrow())
            .extracting(Ledger::read, Ledger::stored, Ledger::lost)
            .containsExactly(20L, 20L, 0L);
        assertThat(fleet.rows(datasource)).hasSize(20);
      }

      InProcessFleet.createTopic(fleet.admin(), name + ".catalog", 1);
      new CoordinationUpgrade(fleet.fleet().broker(), name).run();
      assertThat(fleet.fleet().broker().describe(List.of(name + ".catalog")))
          .as("a topic of that name that is made later")
          .hasSize(1);
    }
  }

  private static boolean isParsed(InProcessFleet fleet, List<PipelineId> jobs) {
    return fleet.read(Topic.REPORTS, 1).stream()
        .map(record -> Frame.decode(record.value()).message())
        .flatMap(
            message ->
                message instanceof Report report && report.counts().get(Counter.READ) > 0
                    ? Stream.of(report.id())
                    : Stream.empty())
        .toList()
        .containsAll(jobs);
  }
}
