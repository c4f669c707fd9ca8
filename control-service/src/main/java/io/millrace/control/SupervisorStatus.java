package io.millrace.control;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.millrace.fleet.protocol.StreamSpec;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** How a stream stands, in Druid's terms. The whole fleet counts as its one task. */
public record SupervisorStatus(String id, String generationTime, Payload payload) {
  /**
   * Offsets are by partition or, for a pattern, by {@code topic:partition}. Only a stream that
   * pulls has a watermark.
   *
   * @param liveReplicas the realtime servers that hold its unpublished rows
   */
  public record Payload(
      String dataSource,
      String stream,
      int partitions,
      int replicas,
      List<ActiveTask> activeTasks,
      List<ActiveTask> publishingTasks,
      Map<String, Long> latestOffsets,
      Map<String, Long> minimumLag,
      long aggregateLag,
      String offsetsLastUpdated,
      boolean suspended,
      boolean healthy,
      String state,
      String detailedState,
      List<RecentError> recentErrors,
      @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String watermark,
      int liveReplicas) {}

  /** Its starting offsets are those that have been published. */
  public record ActiveTask(
      String id,
      Map<String, Long> startingOffsets,
      String startTime,
      String type,
      Map<String, Long> currentOffsets,
      Map<String, Long> lag) {}

  /** A problem that some process of the fleet has now. */
  public record RecentError(String timestamp, String message) {}

  static String taskId(StreamSpec stream) {
    return "stream_" + stream.id().datasource();
  }
}
