package io.millrace.control;

import io.millrace.fleet.kafka.Broker;
import io.millrace.fleet.kafka.Topics;
import io.millrace.fleet.protocol.Topic;
import io.millrace.fleet.settings.FleetSettings;
import jakarta.inject.Singleton;
import java.util.List;

/** The consumer groups of the stages, in which each replica has one member. */
@Singleton
public final class StageGroups {
  private final FleetSettings settings;
  private final Broker broker;
  private final Topics topics;

  StageGroups(FleetSettings settings, Broker broker, Topics topics) {
    this.settings = settings;
    this.broker = broker;
    this.topics = topics;
  }

  int replicas(String stage) {
    return broker.members(List.of(settings.name() + "." + stage)).size();
  }

  /** More would get no partition. */
  int mostReplicas() {
    return topics.partitions(Topic.PARSED);
  }
}
