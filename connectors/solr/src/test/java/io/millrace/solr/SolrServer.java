package io.millrace.solr;

import static java.util.Objects.requireNonNull;

import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import org.apache.solr.client.solrj.request.CollectionAdminRequest;
import org.apache.solr.cloud.MiniSolrCloudCluster;
import org.apache.solr.embedded.JettyConfig;

/** A real SolrCloud of one node and two shards, in a JVM of its own, on loopback. */
final class SolrServer implements AutoCloseable {
  static final Path HOME = Path.of("src/test/resources/solr");

  private final Process process;
  private final BufferedReader answers;
  final String zkHost;
  String url;

  SolrServer(Path folder) throws IOException {
    process =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx700m",
                "-XX:TieredStopAtLevel=1",
                "-Dhost=127.0.0.1",
                "-Dzookeeper.admin.enableServer=false",
                "-cp",
                System.getProperty("java.class.path"),
                SolrServer.class.getName(),
                folder.toString())
            .redirectError(new File("target/solr.log"))
            .start();
    answers = process.inputReader();
    zkHost = answer();
    url = answer();
  }

  /** Stops the node if it runs, and starts it if not. It comes back on another port. */
  void toggle() throws IOException {
    process.getOutputStream().write('\n');
    process.getOutputStream().flush();
    url = answer();
  }

  private String answer() throws IOException {
    return requireNonNull(answers.readLine(), "Solr has ended; see target/solr.log");
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }

  public static void main(String[] args) {
    PrintStream out = System.out;
    System.setOut(System.err);
    try {
      serve(Path.of(args[0]), out);
    } catch (Exception | LinkageError e) {
      e.printStackTrace();
    }
    Runtime.getRuntime().halt(0);
  }

  private static void serve(Path folder, PrintStream out) throws Exception {
    MiniSolrCloudCluster cluster =
        new MiniSolrCloudCluster(
            1, folder, JettyConfig.builder().withFilter(LoadingShard.class, "/*").build());
    cluster.uploadConfigSet(HOME.resolve("conf"), "lots");
    CollectionAdminRequest.createCollection("lots", "lots", 2, 1).process(cluster.getSolrClient());
    cluster.waitForActiveCollection("lots", 2, 2);
    var node = cluster.getJettySolrRunner(0);
    out.println(cluster.getZkServer().getZkAddress());
    out.println(node.getBaseUrl());
    while (System.in.read() >= 0) {
      if (node.isRunning()) {
        cluster.stopJettySolrRunner(node);
      } else {
        cluster.startJettySolrRunner(node);
        cluster.waitForActiveCollection("lots", 2, 2);
      }
      out.println(node.isRunning() ? node.getBaseUrl() : "");
    }
  }
}
