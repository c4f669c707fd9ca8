package io.millrace.system.faults;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.apache.commons.lang3.StringUtils;
import org.apache.zookeeper.server.ServerCnxnFactory;
import org.apache.zookeeper.server.ZooKeeperServer;

/** A real ZooKeeper in this process, on loopback. */
final class EmbeddedZooKeeper implements AutoCloseable {
  private final ServerCnxnFactory connections =
      ServerCnxnFactory.createFactory(new InetSocketAddress("127.0.0.1", 0), 0);
  private final ZooKeeperServer server;

  EmbeddedZooKeeper(Path folder) throws IOException, InterruptedException {
    server = new ZooKeeperServer(folder.toFile(), folder.toFile(), 1_000);
    connections.startup(server);
  }

  String address() {
    return "127.0.0.1:" + connections.getLocalPort();
  }

  /** The realtime servers that Druid would find, as {@code host:port}. */
  List<String> peons() {
    return server.getZKDatabase().getEphemerals().values().stream()
        .flatMap(Set::stream)
        .filter(path -> path.startsWith("/druid/internal-discovery/PEON/"))
        .map(path -> StringUtils.substringAfterLast(path, "/"))
        .toList();
  }

  @Override
  public void close() {
    connections.shutdown();
  }
}
