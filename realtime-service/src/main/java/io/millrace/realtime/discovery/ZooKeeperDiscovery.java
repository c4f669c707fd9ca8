package io.millrace.realtime.discovery;

import static com.google.common.base.Preconditions.checkArgument;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.primitives.Ints;
import io.millrace.fleet.settings.FleetSettings;
import io.millrace.fleet.settings.MountedFiles;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.client.ConnectStringParser;
import org.apache.zookeeper.client.ZKClientConfig;
import org.apache.zookeeper.common.PathUtils;
import org.apache.zookeeper.data.ACL;
import org.apache.zookeeper.data.Stat;
import org.jspecify.annotations.Nullable;

/** An ephemeral node among those of Druid's peons. */
final class ZooKeeperDiscovery implements Discovery {
  private static final int ANY_VERSION = -1;

  private final String servers;
  private final int sessionMillis;
  private final Optional<Path> credentials;
  private final List<ACL> access;
  private final String path;
  private final Clock clock;
  private @Nullable ZooKeeper session;
  private Optional<String> sessionLogin = Optional.empty();
  private Instant answeredAt = Instant.EPOCH;
  private boolean ownsAddress;

  ZooKeeperDiscovery(FleetSettings.Druid druid, URI url, Clock clock) {
    this.clock = clock;
    servers = druid.zookeeper().orElseThrow();
    sessionMillis = Ints.saturatedCast(druid.zookeeperSessionTimeout().toMillis());
    credentials = druid.zookeeperCredentialsFile();
    access = credentials.isPresent() ? ZooDefs.Ids.CREATOR_ALL_ACL : ZooDefs.Ids.OPEN_ACL_UNSAFE;
    path =
        ("/" + druid.zookeeperBasePath() + "/internal-discovery/PEON/" + url.getAuthority())
            .replaceAll("/+", "/");
    try {
      checkArgument(
          !new ConnectStringParser(servers).getServerAddresses().isEmpty(), "it names no server");
      checkArgument(sessionMillis >= 1_000, "its session time-out is under a second");
      PathUtils.validatePath(path);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "millrace.druid.zookeeper cannot be used: " + e.getMessage(), e);
    }
  }

  @Override
  public void register(DruidNode node) throws IOException, InterruptedException {
    try {
      ZooKeeper zooKeeper = session();
      Stat found = find(zooKeeper);
      Op create = Op.create(path, node.json().getBytes(UTF_8), access, CreateMode.EPHEMERAL);
      if (found == null) {
        createParents(zooKeeper);
        zooKeeper.multi(List.of(create));
      } else if (found.getEphemeralOwner() != zooKeeper.getSessionId()) {
        // The first such node is that of a session that is over. A later one is a rival's.
        if (ownsAddress) {
          throw new IOException(
              "another process announces "
                  + node.address()
                  + " too; give each replica its own millrace.realtime.advertised-host or port");
        }
        zooKeeper.multi(List.of(Op.delete(path, ANY_VERSION), create));
      }
      ownsAddress = true;
    } catch (KeeperException e) {
      throw inWords(e);
    }
  }

  @Override
  public void deregister() throws IOException, InterruptedException {
    try {
      ZooKeeper zooKeeper = session();
      Stat found = find(zooKeeper);
      if (found != null
          && (!ownsAddress || found.getEphemeralOwner() == zooKeeper.getSessionId())) {
        zooKeeper.delete(path, ANY_VERSION);
      }
      ownsAddress = true;
    } catch (KeeperException e) {
      throw inWords(e);
    }
  }

  @Override
  public void close() {
    try {
      if (session != null) {
        session.close();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** The client reconnects by itself for as long as its session may last. */
  private ZooKeeper session() throws IOException {
    Optional<String> login = credentials.map(MountedFiles::secret);
    if (session == null || isOver(session)) {
      close();
      ZKClientConfig config = new ZKClientConfig();
      config.setProperty(ZKClientConfig.ZOOKEEPER_REQUEST_TIMEOUT, String.valueOf(sessionMillis));
      session = new ZooKeeper(servers, sessionMillis, event -> {}, config);
      answeredAt = clock.instant();
      ownsAddress = false;
      sessionLogin = Optional.empty();
    }
    if (login.isPresent() && !login.equals(sessionLogin)) {
      session.addAuthInfo("digest", login.get().getBytes(UTF_8));
      sessionLogin = login;
    }
    return session;
  }

  /** A ZooKeeper that has lost its data turns the client away, and never tells it why. */
  private boolean isOver(ZooKeeper zooKeeper) {
    long limit = 2L * Math.max(sessionMillis, zooKeeper.getSessionTimeout());
    return !zooKeeper.getState().isAlive() || clock.instant().isAfter(answeredAt.plusMillis(limit));
  }

  private @Nullable Stat find(ZooKeeper zooKeeper) throws KeeperException, InterruptedException {
    Stat found = zooKeeper.exists(path, false);
    answeredAt = clock.instant();
    return found;
  }

  private void createParents(ZooKeeper zooKeeper) throws KeeperException, InterruptedException {
    for (int slash = path.indexOf('/', 1); slash > 0; slash = path.indexOf('/', slash + 1)) {
      String parent = path.substring(0, slash);
      if (zooKeeper.exists(parent, false) == null) {
        zooKeeper.create(parent, new byte[0], access, CreateMode.PERSISTENT);
      }
    }
  }

  private IOException inWords(KeeperException failure) {
    return new IOException(
        "ZooKeeper at "
            + servers
            + switch (failure.code()) {
              case CONNECTIONLOSS, REQUESTTIMEOUT, OPERATIONTIMEOUT, SESSIONEXPIRED ->
                  " does not answer";
              case NOAUTH, AUTHFAILED, SESSIONCLOSEDREQUIRESASLAUTH ->
                  " refuses "
                      + path
                      + "; millrace.druid.zookeeper-credentials-file must hold Druid's own login";
              default -> " answered " + failure.code() + " for " + path;
            });
  }
}
