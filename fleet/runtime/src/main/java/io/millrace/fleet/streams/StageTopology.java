package io.millrace.fleet.streams;

import io.micrometer.core.instrument.MeterRegistry;
import io.millrace.fleet.stage.Problems;
import java.time.Clock;
import java.util.Optional;
import java.util.Set;
import org.apache.commons.lang3.StringUtils;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.state.Stores;

/** Lays out the stages of an application as a Streams topology. */
public record StageTopology(
    TopicLayout topics, Problems problems, MeterRegistry metrics, Clock clock, CommitPace pace) {
  /** For each input, a source, its stage, and one sink that goes wherever a record says. */
  public Topology of(AppSpec app) {
    Topology topology = new Topology();
    for (AppSpec.Input input : app.inputs()) {
      String name = StringUtils.substringAfterLast("." + input.topics().get(0), ".");
      topology
          .addSource(
              "read-" + name,
              new ByteArrayDeserializer(),
              new ByteArrayDeserializer(),
              input.topics().toArray(String[]::new))
          .addProcessor(
              "stage-" + name, () -> new StageProcessor(this, app, input, name), "read-" + name)
          .<byte[], Outgoing>addSink(
              "send-" + name,
              (key, outgoing, context) -> outgoing.topic(),
              new ByteArraySerializer(),
              (topic, outgoing) -> outgoing.value(),
              (topic, key, outgoing, count) -> Optional.of(Set.of(outgoing.partition())),
              "stage-" + name);
      if (input.stateful()) {
        topology.addStateStore(
            Stores.keyValueStoreBuilder(
                    Stores.persistentKeyValueStore(name), Serdes.String(), Serdes.ByteArray())
                .withLoggingEnabled(topics.changelogConfig()),
            "stage-" + name);
      }
    }
    return topology;
  }
}
