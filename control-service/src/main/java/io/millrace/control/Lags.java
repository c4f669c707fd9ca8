package io.millrace.control;

import com.google.common.collect.Multimaps;
import io.millrace.fleet.client.FleetClient;
import io.millrace.fleet.client.Specs;
import io.millrace.fleet.inputs.StreamOffsets;
import io.millrace.fleet.inputs.StreamTopics;
import io.millrace.fleet.kafka.Broker;
import io.millrace.fleet.ledger.Lag;
import jakarta.inject.Singleton;
import java.util.Map;
import java.util.TreeMap;
import org.apache.kafka.common.KafkaException;

/** Measures the lag of each datasource. */
@Singleton
public final class Lags {
  private final FleetClient client;
  private final Specs specs;
  private final StreamTopics streamTopics;
  private final StreamOffsets offsets;
  private final Broker broker;

  public Lags(
      FleetClient client,
      Specs specs,
      StreamTopics streamTopics,
      StreamOffsets offsets,
      Broker broker) {
    this.client = client;
    this.specs = specs;
    this.streamTopics = streamTopics;
    this.offsets = offsets;
    this.broker = broker;
  }

  Map<String, Lag> byDatasource() {
    Map<String, Lag> lags = new TreeMap<>();
    client
        .states(any -> true)
        .forEach(state -> lags.merge(state.id().datasource(), Lag.of(state), Lag::plus));

    Multimaps.index(specs.activeStreams(), streamTopics::cluster)
        .asMap()
        .forEach(
            (cluster, streams) -> {
              try {
                offsets
                    .places(streams)
                    .forEach(
                        (id, places) ->
                            lags.merge(
                                id.datasource(),
                                new Lag(0, StreamOffsets.lag(places), 0, 0),
                                Lag::plus));
              } catch (KafkaException e) {
                // The connector reports another cluster that is down, and the other streams still
                // need their figures.
                if (cluster.equals(broker)) {
                  throw e;
                }
              }
            });
    return lags;
  }
}
