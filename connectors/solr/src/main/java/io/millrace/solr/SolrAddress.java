package io.millrace.solr;

import com.google.common.net.UrlEscapers;
import io.millrace.morphline.solr.SolrLocator;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import org.apache.commons.lang3.StringUtils;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.ZooKeeper;

/** Finds the URL of a locator's collection. */
final class SolrAddress {
  private static final int SESSION_MILLIS = 10_000;
  private static final String CLUSTER_PROPERTIES = "/clusterprops.json";

  private SolrAddress() {}

  /** As in Kite, {@code zkHost} wins, and {@code solrUrl} may name the collection itself. */
  static URI of(SolrLocator locator) throws IOException {
    String collection =
        locator.collection() == null
            ? ""
            : "/" + UrlEscapers.urlPathSegmentEscaper().escape(locator.collection());
    if (locator.zkHost() != null && !collection.isEmpty()) {
      return parse(liveNode(locator.zkHost()) + collection);
    }
    if (locator.solrUrl() == null) {
      throw new IllegalArgumentException("solrLocator needs solrUrl, or zkHost and collection");
    }
    String url = StringUtils.stripEnd(locator.solrUrl(), "/");
    return parse(url.endsWith("/solr") ? url + collection : url);
  }

  private static URI parse(String url) {
    try {
      return new URI(url + "/");
    } catch (URISyntaxException e) {
      // Its message would repeat the URL, with any password.
      throw new IllegalArgumentException("solrUrl is not a URL: " + e.getReason());
    }
  }

  /** Any node will do: it forwards each update to the leader of its shard. */
  private static String liveNode(String zkHost) throws IOException {
    try {
      ZooKeeper zooKeeper = new ZooKeeper(zkHost, SESSION_MILLIS, event -> {});
      try {
        List<String> nodes = zooKeeper.getChildren("/live_nodes", false);
        if (nodes.isEmpty()) {
          throw new IOException("no Solr node is live at " + zkHost);
        }
        // A node is named host:port_context.
        String node = nodes.get(ThreadLocalRandom.current().nextInt(nodes.size()));
        return scheme(zooKeeper) + "://" + node.replaceFirst("(:\\d+)_", "$1/");
      } finally {
        zooKeeper.close();
      }
    } catch (KeeperException e) {
      throw new IOException(
          "cannot find Solr through ZooKeeper at " + zkHost + ": " + e.getMessage());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException();
    }
  }

  private static String scheme(ZooKeeper zooKeeper)
      throws IOException, KeeperException, InterruptedException {
    byte[] properties =
        zooKeeper.exists(CLUSTER_PROPERTIES, false) == null
            ? null
            : zooKeeper.getData(CLUSTER_PROPERTIES, false, null);
    return properties == null
        ? "http"
        : UpdateJson.MAPPER.readTree(properties).path("urlScheme").asText("http");
  }
}
