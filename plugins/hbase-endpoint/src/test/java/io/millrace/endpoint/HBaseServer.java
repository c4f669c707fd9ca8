package io.millrace.endpoint;

import java.io.PrintStream;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.HBaseTestingUtility;

/**
 * A real HBase on a real HDFS, on loopback. It prints where they are, and ends with its standard
 * input.
 */
final class HBaseServer {
  private HBaseServer() {}

  public static void main(String[] args) throws Exception {
    PrintStream out = System.out;
    System.setOut(System.err);
    HBaseTestingUtility cluster = new HBaseTestingUtility();
    Configuration settings = cluster.getConfiguration();
    Stream.of(
            "master.hostname",
            "unsafe.regionserver.hostname",
            "master.ipc.address",
            "regionserver.ipc.address")
        .forEach(key -> settings.set("hbase." + key, "localhost"));
    settings.setInt("hbase.master.info.port", -1);
    settings.setInt("hbase.regionserver.info.port", -1);
    settings.setInt("replication.source.sleepforretries", 100);
    try {
      cluster.startMiniCluster();
      out.println("127.0.0.1:" + cluster.getZkCluster().getClientPort());
      out.println(cluster.getDFSCluster().getURI());
      System.in.readAllBytes();
    } catch (Exception | LinkageError e) {
      e.printStackTrace();
    }
    Runtime.getRuntime().halt(0);
  }
}
