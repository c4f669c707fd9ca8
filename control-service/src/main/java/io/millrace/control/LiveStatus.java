package io.millrace.control;

import com.google.common.collect.Iterables;
import io.millrace.fleet.protocol.RealtimeServer;
import java.util.Collection;
import java.util.List;

/**
 * How the realtime service stands.
 *
 * @param announced the replicas that Druid can discover
 * @param unheld the running streams that could be live, and that no replica holds
 */
public record LiveStatus(int replicas, int announced, List<String> unheld) {
  private static final int STREAMS_NAMED = 3;

  static LiveStatus of(Collection<RealtimeServer> alive, List<String> streams) {
    return new LiveStatus(
        alive.size(),
        (int) alive.stream().filter(RealtimeServer::announced).count(),
        streams.stream()
            .filter(name -> alive.stream().noneMatch(each -> each.datasources().containsKey(name)))
            .sorted()
            .toList());
  }

  /** What to add to the advice on the other services. */
  String advice() {
    if (unheld.isEmpty()) {
      return "";
    }
    return replicas == 0
        ? " No realtime service is running, so queries see only published rows."
        : " No realtime replica holds %s%s yet, so queries see only the published rows."
            .formatted(
                String.join(", ", Iterables.limit(unheld, STREAMS_NAMED)),
                unheld.size() > STREAMS_NAMED ? " and others" : "");
  }
}
