package io.millrace.control;

import com.google.common.collect.Multimaps;
import io.millrace.fleet.Fleet;
import io.millrace.fleet.client.FleetClient;
import io.millrace.fleet.inputs.StreamOffsets;
import io.millrace.fleet.ledger.Lag;
import java.util.Map;
import java.util.TreeMap;
import org.apache.kafka.common.KafkaException;

/** Measures the lag of each datasource. */
final class Lags {
  private Lags() {}

  static Map<String, Lag> byDatasource(Fleet fleet) {
    Map<String, Lag> lags = new TreeMap<>();
    new FleetClient(fleet)
        .accounts(any -> true)
        .forEach(account -> lags.merge(account.id().datasource(), Lag.of(account), Lag::plus));

    Multimaps.index(fleet.specs().activeStreams(), fleet.streamTopics()::cluster)
        .asMap()
        .forEach(
            (cluster, streams) -> {
              try {
                fleet
                    .streamOffsets()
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
                if (cluster.equals(fleet.broker())) {
                  throw e;
                }
              }
            });
    return lags;
  }
}
