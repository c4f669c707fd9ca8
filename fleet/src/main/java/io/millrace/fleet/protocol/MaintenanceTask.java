package io.millrace.fleet.protocol;

import io.millrace.catalog.CatalogUpdate;
import org.jspecify.annotations.Nullable;

/**
 * A task that changes a catalog, and reads no input. The datasource's writer carries it out.
 *
 * @param spec the Druid spec that it came from, if it did
 * @param edit null for {@link #COMPACT} and {@link #ADOPT}, whose edits have to be worked out
 */
public record MaintenanceTask(
    PipelineId id,
    String type,
    long submittedAt,
    @Nullable String spec,
    @Nullable CatalogUpdate edit) {
  public static final String COMPACT = "compact";
  public static final String ADOPT = "adopt";

  public static MaintenanceTask of(
      String type, String datasource, @Nullable String spec, @Nullable CatalogUpdate edit) {
    return new MaintenanceTask(
        PipelineId.newJob(type, datasource), type, System.currentTimeMillis(), spec, edit);
  }
}
