package io.millrace.system.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Sets;
import io.millrace.catalog.CatalogUpdate;
import io.millrace.fleet.ledger.Ledger;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.protocol.PipelineState;
import io.millrace.system.fixtures.Checkout;
import io.millrace.system.fixtures.Gauges;
import io.millrace.system.fixtures.InProcessFleet;
import io.millrace.writer.WriterService;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RetentionTest {
  @TempDir Path folder;

  @Test
  void oldTasksAreForgottenAndNoLedgerOrRejectChanges() throws IOException {
    try (InProcessFleet fleet = new InProcessFleet(folder)) {
      fleet.startAll();
      replace(fleet, "a.json", List.of(Gauges.event(1), "{broken"));
      replace(fleet, "a.json", Gauges.events(1, 3));
      replace(fleet, "b.json", Gauges.events(1, 4));
      assertThat(fleet.edit("weir", new CatalogUpdate.Rollback(null)).hasFailed()).isFalse();
      PipelineId lastChore = fleet.edit("weir", new CatalogUpdate.Rollback(Long.MAX_VALUE)).id();
      replace(fleet, "c.json", Gauges.events(1, 5));
      Path more = Files.write(folder.resolve("d.json"), Gauges.events(5, 6));
      PipelineId lastJob = fleet.run(Gauges.batchSpec("weir", more, false, true, "")).id();
      Ledger before = fleet.client().ledger("weir").orElseThrow();

      fleet.set("upkeep.keep-tasks", "PT0.2S");
      fleet.restart(new WriterService());

      Set<String> kept = Set.of(lastChore.key(), lastJob.key());
      Set<String> noTasks =
          Set.of(PipelineId.stream("weir").key(), PipelineState.ofForgotten("weir").id().key());
      Checkout.eventually("the other tasks to go")
          .untilAsserted(
              () ->
                  assertThat(Sets.difference(fleet.fleet().states().refresh().keySet(), noTasks))
                      .isEqualTo(kept));
      assertThat(fleet.fleet().specs().refresh())
          .extracting(job -> job.id())
          .containsExactlyInAnyOrder(lastJob);
      assertThat(fleet.fleet().maintenanceTasks().refresh()).containsOnlyKeys(lastChore.key());
      assertThat(fleet.client().ledger("weir")).contains(before);
      assertThat(fleet.fleet().rejects().groups("weir")).isEmpty();
      assertThat(fleet.edit("weir", new CatalogUpdate.Rollback(null)).hasFailed()).isFalse();
      assertThat(fleet.rows("weir")).hasSize(3);
    }
  }

  private PipelineId replace(InProcessFleet fleet, String name, List<String> events)
      throws IOException {
    Path file = Files.write(folder.resolve(name), events);
    PipelineState job = fleet.run(Gauges.batchSpec("weir", file, false, false, ""));
    assertThat(job.hasFailed()).isFalse();
    return job.id();
  }
}
