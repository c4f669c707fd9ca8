package io.millrace.fleet;

import com.google.common.base.Splitter;
import io.millrace.spec.SpecException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.common.KafkaException;

/** Makes sure that a spec's {@code bootstrap.servers} means the fleet's own cluster. */
final class ClusterCheck {
  private static final String PATH = "ioConfig.consumerProperties.bootstrap.servers";
  private static final int TIMEOUT_MILLIS = 4_000;

  private ClusterCheck() {}

  static void requireOwnCluster(Fleet fleet, String servers) {
    String own = fleet.settings().bootstrapServers();
    if (addresses(own).containsAll(addresses(servers)) && !addresses(servers).isEmpty()) {
      return;
    }
    String ownId = Broker.await(fleet.broker().admin().describeCluster().clusterId());
    String advice = "Millrace reads only its own cluster, at " + own;
    String otherId;
    try {
      otherId = clusterId(servers);
    } catch (KafkaException e) {
      throw new SpecException(PATH, "no Kafka broker answers at " + servers + ". " + advice);
    }
    if (!otherId.equals(ownId)) {
      throw new SpecException(PATH, servers + " is another Kafka cluster. " + advice);
    }
  }

  /** Asks without the fleet's credentials, which must not go to a host that a spec names. */
  private static String clusterId(String servers) {
    Admin other =
        Admin.create(
            Map.of(
                AdminClientConfig.BOOTSTRAP_SERVERS_CONFIG, servers,
                AdminClientConfig.REQUEST_TIMEOUT_MS_CONFIG, TIMEOUT_MILLIS,
                AdminClientConfig.DEFAULT_API_TIMEOUT_MS_CONFIG, TIMEOUT_MILLIS));
    try {
      return Broker.await(other.describeCluster().clusterId());
    } finally {
      other.close(Duration.ZERO);
    }
  }

  private static List<String> addresses(String servers) {
    return Splitter.on(',').trimResults().omitEmptyStrings().splitToList(servers);
  }
}
