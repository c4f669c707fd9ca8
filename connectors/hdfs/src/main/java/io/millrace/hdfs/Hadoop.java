package io.millrace.hdfs;

import com.google.common.base.Strings;
import com.google.common.base.Suppliers;
import io.millrace.spec.RequiredAccess;
import io.millrace.spec.SpecNode;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.List;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.apache.hadoop.hdfs.client.HdfsClientConfigKeys;

/**
 * The settings of Hadoop's clients: the site files under {@code HADOOP_CONF_DIR} and {@code
 * HBASE_CONF_DIR}.
 */
public final class Hadoop {
  private static final Supplier<Configuration> SITE = Suppliers.memoize(Hadoop::load);

  private Hadoop() {}

  /** A copy that the caller may change. */
  public static Configuration configuration() {
    return new Configuration(SITE.get());
  }

  /** Its path may be a glob. With no name node, it is on the process's default one. */
  static URI address(SpecNode node, String address) {
    Matcher parts = Pattern.compile("hdfs://([^/]*)(/.*)").matcher(address);
    if (!parts.matches()) {
      throw node.refusal("expected hdfs://namenode:port/path");
    }
    node.needs(RequiredAccess.Kind.HOST, parts.group(1).isEmpty() ? "hdfs" : parts.group(1));
    try {
      return new URI("hdfs", Strings.emptyToNull(parts.group(1)), parts.group(2), null, null);
    } catch (URISyntaxException e) {
      throw node.refusal("is not an address: " + e.getReason());
    }
  }

  /** Hadoop keeps one client for each cluster, which is never closed. */
  static FileSystem fileSystem(URI location) throws IOException {
    try {
      return FileSystem.get(location.resolve("/"), SITE.get());
    } catch (IllegalArgumentException e) {
      throw new IOException("cannot find the name node " + location.getAuthority());
    }
  }

  static DistributedFileSystem hdfs(URI location) throws IOException {
    return (DistributedFileSystem) fileSystem(location);
  }

  /** Each block goes to disk as it fills, since {@code hsync} reaches only the last. */
  static DistributedFileSystem.HdfsDataOutputStreamBuilder newFile(Path file) throws IOException {
    return hdfs(file.toUri()).createFile(file).overwrite(false).recursive().syncBlock();
  }

  private static Configuration load() {
    Configuration site = new Configuration();
    site.setClassLoader(Hadoop.class.getClassLoader());
    // The fleet waits for a server itself, and says so meanwhile.
    site.setInt("ipc.client.connect.max.retries", 1);
    site.setInt("ipc.client.connect.max.retries.on.timeouts", 1);
    site.setBoolean("fs.automatic.close", false);
    // The shared client would renew the lease of a file that failed to close, and so keep it open.
    site.setBoolean(HdfsClientConfigKeys.Write.RECOVER_LEASE_ON_CLOSE_EXCEPTION_KEY, true);
    for (String variable : List.of("HADOOP_CONF_DIR", "HBASE_CONF_DIR")) {
      String folder = System.getenv(variable);
      for (String name :
          folder == null
              ? List.<String>of()
              : List.of("core-site.xml", "hdfs-site.xml", "hbase-site.xml")) {
        File file = new File(folder, name);
        if (file.isFile()) {
          site.addResource(new Path(file.toURI()));
        }
      }
    }
    return site;
  }
}
