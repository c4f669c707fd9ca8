package io.millrace.fleet.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.catalog.CatalogUpdate;
import io.millrace.columns.Json;
import org.junit.jupiter.api.Test;

class MaintenanceTaskTest {
  private static final PipelineId ID = new PipelineId("weir", "j");

  @Test
  void eachKindKeepsItsStoredForm() {
    assertStoredAs(new MaintenanceTask.Compact(ID, 7, "{}"), "'type':'compact','spec':'{}'");
    assertStoredAs(new MaintenanceTask.Adopt(ID, 7), "'type':'adopt'");
    assertStoredAs(
        new MaintenanceTask.Update(ID, "rollback", 7, null, new CatalogUpdate.Rollback(3L)),
        "'type':'rollback','edit':{'type':'Rollback','change':3}");
  }

  private static void assertStoredAs(MaintenanceTask task, String fields) {
    byte[] stored =
        ("{'id':{'datasource':'weir','job':'j'},'submittedAt':7," + fields + "}")
            .replace('\'', '"')
            .getBytes(UTF_8);

    assertThat(Json.read(stored, MaintenanceTask.class)).isEqualTo(task);
    assertThat(Json.read(Json.write(task), JsonNode.class))
        .isEqualTo(Json.read(stored, JsonNode.class));
  }
}
