package io.millrace.system;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.EOFException;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kudu.ColumnSchema;
import org.apache.kudu.ColumnTypeAttributes;
import org.apache.kudu.Schema;
import org.apache.kudu.Type;
import org.apache.kudu.client.CreateTableOptions;
import org.apache.kudu.client.KuduClient;
import org.apache.kudu.test.cluster.MiniKuduCluster;

/** A real Kudu, from the folder that {@code kudu-bin} prints. */
final class KuduServer implements AutoCloseable {
  final MiniKuduCluster cluster;
  private final KuduClient client;
  private final int size;

  KuduServer() throws IOException {
    this(1);
  }

  /** With this many masters, tablet servers and replicas. */
  KuduServer(int size) throws IOException {
    this.size = size;
    assertThat(System.getProperty("kuduBinDir")).as("the folder that kudu-bin prints").isNotBlank();
    MiniKuduCluster started;
    try {
      started = newCluster();
    } catch (EOFException e) {
      // Its master has five seconds to become the leader, which an emulated one can miss.
      started = newCluster();
    }
    cluster = started;
    client = new KuduClient.KuduClientBuilder(cluster.getMasterAddressesAsString()).build();
  }

  static ColumnSchema.ColumnSchemaBuilder column(String name, Type type) {
    return new ColumnSchema.ColumnSchemaBuilder(name, type).nullable(true);
  }

  static ColumnSchema.ColumnSchemaBuilder decimal(String name, int precision, int scale) {
    return column(name, Type.DECIMAL)
        .typeAttributes(
            new ColumnTypeAttributes.ColumnTypeAttributesBuilder()
                .precision(precision)
                .scale(scale)
                .build());
  }

  /** The keys by which a job names a table. */
  String table(String name) {
    return "'masterAddress':'%s','table':'%s'"
        .formatted(cluster.getMasterAddressesAsString(), name);
  }

  /** The first column is the key, and is hashed into two tablets. */
  void create(String name, ColumnSchema.ColumnSchemaBuilder... columns) throws IOException {
    String key = columns[0].key(true).nullable(false).build().getName();
    client.createTable(
        name,
        new Schema(Stream.of(columns).map(ColumnSchema.ColumnSchemaBuilder::build).toList()),
        new CreateTableOptions().addHashPartitions(List.of(key), 2).setNumReplicas(size));
  }

  @Override
  public void close() throws IOException {
    client.close();
    cluster.close();
  }

  private MiniKuduCluster newCluster() throws IOException {
    return new MiniKuduCluster.MiniKuduClusterBuilder()
        .numMasterServers(size)
        .numTabletServers(size)
        .build();
  }
}
