package io.millrace.fleet.kafka;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.TopicPartition;

/**
 * Offsets at which a reader cannot go on.
 *
 * @param starts the first offset that each of those partitions has
 */
public record Gap(Map<TopicPartition, Long> wanted, Map<TopicPartition, Long> starts) {
  /**
   * A consumer is refused one partition at a time, so its other {@code positions} are tried too.
   */
  public static Gap of(
      Broker cluster, Map<TopicPartition, Long> refused, Map<TopicPartition, Long> positions) {
    Map<TopicPartition, Long> starts =
        cluster.offsets(Sets.union(refused.keySet(), positions.keySet()), OffsetSpec.earliest());
    Map<TopicPartition, Long> wanted = new TreeMap<>(Broker.PARTITION_ORDER);
    wanted.putAll(
        Maps.filterEntries(positions, at -> at.getValue() < starts.getOrDefault(at.getKey(), 0L)));
    wanted.putAll(refused);
    return new Gap(
        wanted, Maps.toMap(wanted.keySet(), partition -> starts.getOrDefault(partition, 0L)));
  }

  /** The command that moves a stream to these offsets. */
  public static String resetCommand(String datasource, Map<TopicPartition, Long> offsets) {
    return offsets.entrySet().stream()
        .map(
            each ->
                " --offset %s:%d=%d"
                    .formatted(each.getKey().topic(), each.getKey().partition(), each.getValue()))
        .collect(Collectors.joining("", "`millrace supervisor reset " + datasource, "`"));
  }

  /** What is missing, and how a stream gets past it. */
  public String ofStream(String datasource) {
    return describe() + " (to go on, use " + resetCommand(datasource, starts) + ")";
  }

  public String describe() {
    List<String> gaps = new ArrayList<>();
    wanted.forEach(
        (partition, offset) -> {
          long start = starts.getOrDefault(partition, 0L);
          gaps.add(
              offset < start
                  ? "offsets %d to %d of %s were deleted before they were read"
                      .formatted(offset, start - 1, partition)
                  : "%s ends before offset %d, where reading had got to"
                      .formatted(partition, offset));
        });
    return String.join(", and ", gaps);
  }
}
