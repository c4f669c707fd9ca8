package io.millrace.fleet.streams;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import io.millrace.fleet.kafka.Topics;
import io.millrace.fleet.protocol.Topic;
import java.util.EnumSet;
import java.util.Map;
import java.util.Set;

/** What a topology knows of the fleet's topics, so that it can be built without a broker. */
public record TopicLayout(
    Map<Topic, String> names, Map<Topic, Integer> partitions, Map<String, String> changelogConfig) {
  static TopicLayout of(Topics topics) {
    Set<Topic> all = EnumSet.allOf(Topic.class);
    return new TopicLayout(
        Maps.toMap(all, topics::name),
        Maps.toMap(all, topics::partitions),
        topics.changelogConfig());
  }

  public String name(Topic topic) {
    return requireNonNull(names.get(topic));
  }

  int partitions(Topic topic) {
    return requireNonNull(partitions.get(topic));
  }
}
