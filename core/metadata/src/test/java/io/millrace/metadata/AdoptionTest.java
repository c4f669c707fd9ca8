package io.millrace.metadata;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.catalog.Positions;
import io.millrace.catalog.RefusedUpdateException;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class AdoptionTest {
  private static final String VERSION = "2025-01-02T00:00:00.000Z";

  @AutoClose private final EmbeddedDruid druid = new EmbeddedDruid();

  AdoptionTest() throws SQLException {}

  @Test
  void itKeepsTheOffsetsOfEverySupervisor() throws Exception {
    for (String id : List.of("north", "south", "twin")) {
      druid.supervise(id, true);
    }
    druid.terminate("retired");
    druid.commitOffsets("north", "a", "'0':3");
    druid.commitOffsets("south", "b", "'0':5");
    druid.commitOffsets("twin", "b", "'0':9,'1':2");
    druid.commitOffsets("retired", "c", "'0':7");
    druid.commitOffsets("weir", "d", "'0':1");
    assertRefused("two of Druid's supervisors have read the topic b");

    druid.terminate("twin");

    assertThat(Adoption.of(druid.store, "weir").positions())
        .containsExactly(
            new Positions("a", null, Map.of(0, 3L)),
            new Positions("b", null, Map.of(0, 5L, 1, 2L)),
            new Positions("c", null, Map.of(0, 7L)),
            new Positions("d", null, Map.of(0, 1L)));
  }

  @Test
  void aVersionThatLacksACorePartitionIsLeftOut() throws Exception {
    druid.insert("whole", VERSION, 0, 1);
    druid.insert("appended", VERSION, 1, 1);
    druid.insert("half", "2025-01-03T00:00:00.000Z", 0, 2);

    assertThat(Adoption.of(druid.store, "weir").segments())
        .map(segment -> segment.file().path())
        .containsExactlyInAnyOrder("whole", "appended");
  }

  @Test
  void itIsRefusedUntilDruidHasTheDatasourceAndHasStopped() throws Exception {
    assertRefused("Druid has no datasource named weir");
    druid.supervise("north", false);
    assertRefused("supervisor north is running");
    druid.supervise("north", true);
    druid.insert("odd", "v1", 0, 1);
    assertRefused("its version is not a time");
  }

  @Test
  void aSuspendedSupervisorClaimsItsDatasourceAndATerminatedOneDoesNot() throws Exception {
    druid.supervise("north", true);
    assertThat(DruidIngestion.claim(druid.store, "weir"))
        .contains("Druid has the supervisor north");
    assertThat(DruidIngestion.claim(druid.store, "other")).isEmpty();

    druid.terminate("north");

    assertThat(DruidIngestion.claim(druid.store, "weir")).isEmpty();
  }

  private void assertRefused(String cause) {
    assertThatThrownBy(() -> Adoption.of(druid.store, "weir"))
        .isInstanceOf(RefusedUpdateException.class)
        .hasMessageContaining(cause);
  }
}
