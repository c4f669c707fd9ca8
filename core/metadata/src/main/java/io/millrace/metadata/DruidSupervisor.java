package io.millrace.metadata;

import com.fasterxml.jackson.databind.JsonNode;

/** One of Druid's supervisors, as its latest spec describes it. */
public record DruidSupervisor(String id, String datasource, State state) {
  /** Only a running one starts tasks. */
  public enum State {
    RUNNING,
    SUSPENDED,
    TERMINATED
  }

  /** Reads a spec from Druid's table or from its API. */
  public static DruidSupervisor of(String id, JsonNode spec) {
    // A compaction supervisor has no dataSchema. Of a terminated one, only the name is kept.
    JsonNode schema = spec.findPath("dataSchema");
    JsonNode name = (schema.isMissingNode() ? spec : schema).findPath("dataSource");
    if (name.isMissingNode()) {
      return new DruidSupervisor(id, spec.path("dataSources").path(0).asText(id), State.TERMINATED);
    }
    return new DruidSupervisor(
        id, name.asText(), spec.path("suspended").asBoolean() ? State.SUSPENDED : State.RUNNING);
  }

  /** Whether it writes to the datasource, or will once it is resumed. */
  public boolean feeds(String name) {
    return state != State.TERMINATED && datasource.equals(name);
  }
}
