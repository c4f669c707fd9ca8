package io.millrace.hbase;

import com.google.common.base.Throwables;
import io.millrace.chunk.BadInputException;
import io.millrace.chunk.UnreachableException;
import io.millrace.hdfs.Hadoop;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.DoNotRetryIOException;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.TableNotFoundException;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;

/**
 * One connection for each cluster, which all of a process's threads share for as long as it lives.
 */
final class Clusters {
  private static final Map<HBaseCluster, Connection> OPEN = new HashMap<>();

  private Clusters() {}

  static synchronized Connection connect(HBaseCluster cluster) throws IOException {
    Connection connection = OPEN.get(cluster);
    if (connection == null || connection.isClosed()) {
      connection = ConnectionFactory.createConnection(configuration(cluster));
      OPEN.put(cluster, connection);
    }
    return connection;
  }

  /** A table that is disabled is being altered, and will be back. */
  static BadInputException failure(Throwable e) {
    for (Throwable cause : Throwables.getCausalChain(e)) {
      if (cause instanceof TableNotFoundException) {
        return new BadInputException("HBase has no table " + cause.getMessage());
      }
      if (cause instanceof DoNotRetryIOException
          && cause.getClass().getSimpleName().matches("NoSuchColumn.*|AccessDenied.*")) {
        return new BadInputException("HBase refused: " + firstLine(cause));
      }
    }
    return new UnreachableException(
        "HBase did not answer: " + firstLine(Throwables.getRootCause(e)));
  }

  static String firstLine(Throwable failure) {
    return String.valueOf(failure.getMessage())
        .replaceFirst("^(\\w+\\.)+\\w+Exception: ", "")
        .lines()
        .findFirst()
        .orElse("");
  }

  private static Configuration configuration(HBaseCluster cluster) {
    Configuration settings = Hadoop.configuration();
    // The fleet waits for a server itself, and says so meanwhile.
    settings.setIfUnset(HConstants.HBASE_CLIENT_RETRIES_NUMBER, "3");
    settings.setIfUnset("zookeeper.recovery.retry", "1");
    if (cluster.zookeeper() != null) {
      settings.set(HConstants.ZOOKEEPER_QUORUM, cluster.zookeeper());
    }
    if (cluster.znode() != null) {
      settings.set(HConstants.ZOOKEEPER_ZNODE_PARENT, cluster.znode());
    }
    if (settings.get(HConstants.ZOOKEEPER_QUORUM) == null) {
      throw new BadInputException(
          "no HBase cluster is named; give its ZooKeeper in the spec, or set HBASE_CONF_DIR");
    }
    return settings;
  }
}
