package io.millrace.control;

import com.google.common.collect.Sets;
import io.millrace.fleet.client.SharedStatus;
import io.millrace.fleet.inputs.StreamTopics;
import io.millrace.fleet.protocol.StreamSpec;
import io.millrace.fleet.storage.FleetStorage;
import io.millrace.fleet.streams.AppSpec;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Set;

/** Picks the fleet's problems that hold a stream up. */
@Singleton
public final class StreamProblems {
  private final StreamTopics streamTopics;
  private final SharedStatus sharedStatus;

  StreamProblems(StreamTopics streamTopics, SharedStatus sharedStatus) {
    this.streamTopics = streamTopics;
    this.sharedStatus = sharedStatus;
  }

  List<String> of(StreamSpec stream) {
    String datasource = stream.id().datasource();
    Set<String> subjects = Sets.newHashSet("publishing", "datasource " + datasource);
    streamTopics
        .parsed(List.of(stream))
        .values()
        .forEach(topic -> subjects.add(AppSpec.streamName(datasource, topic.name())));
    return sharedStatus.current(
        subject ->
            subjects.contains(subject)
                || subject.equals(FleetStorage.SUBJECT)
                || subject.endsWith(" of " + datasource));
  }
}
