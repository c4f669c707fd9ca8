package io.millrace.realtime.discovery;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.net.URI;
import java.time.Instant;

/**
 * What Druid is told of a replica.
 *
 * @param priority of two servers with the same segment, a Broker asks the one with the higher
 */
public record DruidNode(URI url, String tier, int priority) {
  /** The older has the higher priority, unless they stand either side of a wrap in 16 months. */
  public static DruidNode joinedAt(Instant time, URI url, String tier) {
    return new DruidNode(url, tier, (int) (-time.toEpochMilli() / 10));
  }

  String address() {
    return url.getAuthority();
  }

  /** Druid's {@code DiscoveryDruidNode}. Without room for segments, it is given none to load. */
  String json() {
    boolean tls = url.getScheme().equals("https");
    ObjectNode node = JsonNodeFactory.instance.objectNode();
    node.putObject("druidNode")
        .put("service", "millrace/realtime")
        .put("host", url.getHost())
        .put(tls ? "tlsPort" : "plaintextPort", url.getPort())
        .put("enablePlaintextPort", !tls)
        .put("enableTlsPort", tls);
    node.put("nodeType", "peon")
        .putObject("services")
        .putObject("dataNodeService")
        .put("type", "dataNodeService")
        .put("tier", tier)
        .put("maxSize", 0)
        .put("serverType", "indexer-executor")
        .put("priority", priority);
    return node.toString();
  }
}
