package io.millrace.fleet.protocol;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.JsonTypeName;
import io.millrace.catalog.CatalogUpdate;
import org.jspecify.annotations.Nullable;

/** A task that changes a catalog, and reads no input. The datasource's writer carries it out. */
@JsonTypeInfo(
    use = JsonTypeInfo.Id.NAME,
    include = JsonTypeInfo.As.EXISTING_PROPERTY,
    property = "type",
    visible = true,
    defaultImpl = MaintenanceTask.Update.class)
public sealed interface MaintenanceTask {
  PipelineId id();

  /** What the API calls it. */
  @JsonProperty
  String type();

  long submittedAt();

  /** The Druid spec that it came from, if it did. */
  default @Nullable String spec() {
    return null;
  }

  static Compact compact(String datasource, String spec, long now) {
    return new Compact(PipelineId.newJob(Compact.TYPE, datasource), now, spec);
  }

  static Adopt adopt(String datasource, long now) {
    return new Adopt(PipelineId.newJob(Adopt.TYPE, datasource), now);
  }

  static Update update(
      String type, String datasource, @Nullable String spec, CatalogUpdate update, long now) {
    return new Update(PipelineId.newJob(type, datasource), type, now, spec, update);
  }

  /** Merges the segments that its spec names. */
  @JsonTypeName(Compact.TYPE)
  record Compact(PipelineId id, long submittedAt, String spec) implements MaintenanceTask {
    private static final String TYPE = "compact";

    @Override
    public String type() {
      return TYPE;
    }
  }

  /** Takes over the segments that Druid has of the datasource. */
  @JsonTypeName(Adopt.TYPE)
  record Adopt(PipelineId id, long submittedAt) implements MaintenanceTask {
    private static final String TYPE = "adopt";

    @Override
    public String type() {
      return TYPE;
    }
  }

  /** Commits an update that is known beforehand, such as a kill or a rollback. */
  record Update(
      PipelineId id,
      String type,
      long submittedAt,
      @Nullable String spec,
      @JsonProperty("edit") CatalogUpdate update)
      implements MaintenanceTask {}
}
