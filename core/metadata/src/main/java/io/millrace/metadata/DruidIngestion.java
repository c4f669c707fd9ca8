package io.millrace.metadata;

import io.millrace.druid.time.Times;
import java.io.IOException;
import java.sql.SQLException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Finds out whether Druid itself is ingesting into a datasource. Its tasks reserve a version and a
 * partition long before they publish, so a newer version from Millrace would hide their rows, and
 * an append would take their partition.
 */
public final class DruidIngestion {
  private DruidIngestion() {}

  /** Says what may yet publish a segment, if anything may. */
  public static Optional<String> underWay(
      MetadataStore store, String datasource, @Nullable Long adoptedAt) throws IOException {
    return store.inTransaction(tables -> underWay(tables, datasource, adoptedAt));
  }

  /** Says what makes a datasource Druid's, if anything does. */
  public static Optional<String> claim(MetadataStore store, String datasource) throws IOException {
    return store.inTransaction(
        tables -> {
          // In this order, a task that publishes and ends meanwhile is still seen.
          Optional<String> writer = underWay(tables, datasource, null);
          if (tables.segments(datasource).stream().anyMatch(DruidTables.Row::used)) {
            return Optional.of("Druid already has " + datasource);
          }
          Optional<String> supervisor =
              tables.supervisors().stream()
                  .filter(each -> each.feeds(datasource))
                  .findFirst()
                  .map(each -> "Druid has the supervisor " + each.id());
          return writer.or(() -> supervisor);
        });
  }

  /** A pending segment from before the adoption was left by a task that had ended. */
  static Optional<String> underWay(DruidTables tables, String datasource, @Nullable Long adoptedAt)
      throws SQLException {
    for (DruidSupervisor each : tables.supervisors()) {
      if (each.feeds(datasource) && each.state() == DruidSupervisor.State.RUNNING) {
        return Optional.of("Druid's supervisor " + each.id() + " is running");
      }
    }
    Optional<String> task = tables.activeTasks(datasource).stream().findFirst();
    if (task.isPresent()) {
      return Optional.of("Druid's task " + task.get() + " has not ended");
    }
    // An Overlord may keep its tasks in memory alone, and then these are their only trace.
    return tables.pendingSegments(datasource).stream()
        .filter(each -> adoptedAt == null || Times.instant(each.created()) > adoptedAt)
        .findFirst()
        .map(each -> "Druid has yet to publish or delete its pending segment " + each.id());
  }
}
