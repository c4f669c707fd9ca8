package io.millrace.system.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import com.google.common.io.Closer;
import io.millrace.catalog.Manifests;
import io.millrace.connector.ConnectorService;
import io.millrace.fleet.ledger.Ledger;
import io.millrace.parser.ParserService;
import io.millrace.system.fixtures.Checkout;
import io.millrace.system.fixtures.Gauges;
import io.millrace.system.fixtures.InProcessFleet;
import io.millrace.writer.WriterService;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Order(3)
class ManyDatasourcesIT {
  private static final int DATASOURCES = 1_000;
  private static final int WRITERS = 4;

  @TempDir private Path folder;

  @Test
  void writersShareTheCatalogsOut() throws Exception {
    Path file = Files.write(folder.resolve("events.json"), Gauges.events(1, 3));
    try (Closer closer = Closer.create()) {
      InProcessFleet fleet =
          new InProcessFleet(folder, Map.of("partitions", "12", "commit-interval", "PT1S"));
      closer.register(fleet::close);
      fleet.restart(new ConnectorService(), new ParserService());
      List<InProcessFleet> writers = new ArrayList<>();
      for (int i = 0; i < WRITERS; i++) {
        InProcessFleet writer =
            new InProcessFleet(
                folder,
                Map.of(
                    "name",
                    fleet.fleet().settings().name(),
                    "state-dir",
                    folder.resolve("writer" + i).toString(),
                    "commit-interval",
                    "PT1S"));
        closer.register(writer::close);
        writer.restart(new WriterService());
        writers.add(writer);
      }
      Checkout.eventually("the writers to share the partitions")
          .until(
              () ->
                  fleet
                          .fleet()
                          .broker()
                          .members(List.of(fleet.fleet().settings().name() + ".writer"))
                          .stream()
                          .filter(member -> !member.assignment().topicPartitions().isEmpty())
                          .count()
                      == WRITERS);

      IntStream.range(0, DATASOURCES)
          .forEach(i -> fleet.submitJob(Gauges.batchSpec("site" + i, file, false, false, "")));
      Checkout.eventually("every job to end")
          .atMost(Duration.ofMinutes(15))
          .pollInterval(Duration.ofSeconds(2))
          .until(() -> Ledger.of(fleet.client().ledgerStates()).stored() == 2 * DATASOURCES);

      List<Integer> held =
          Lists.transform(
              writers,
              writer -> (int) writer.fleet().metrics().get("millrace.catalogs").gauge().value());
      System.out.println("catalogs of each writer: " + held);
      assertThat(held).allSatisfy(count -> assertThat(count).isBetween(150, 350));
      assertThat(held.stream().mapToInt(Integer::intValue).sum()).isEqualTo(DATASOURCES);
      assertThat(new Manifests(fleet.fleet().storage()).datasources()).hasSize(DATASOURCES);
    }
  }
}
