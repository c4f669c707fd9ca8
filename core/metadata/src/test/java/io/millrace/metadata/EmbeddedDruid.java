package io.millrace.metadata;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Lists;
import io.millrace.columns.Interval;
import io.millrace.druid.time.Times;
import java.io.IOException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.Properties;
import java.util.UUID;
import org.apache.derby.jdbc.EmbeddedDriver;

/** Druid's tables in a Derby that lives in memory. */
final class EmbeddedDruid implements AutoCloseable {
  static final Interval DAY = Times.interval("2025-01-01/2025-01-02");

  private final String url = "jdbc:derby:memory:" + UUID.randomUUID() + ";create=true";
  final MetadataStore store =
      new MetadataStore(url, new EmbeddedDriver()::connect, null, () -> null, "druid");
  private final Connection connection = new EmbeddedDriver().connect(url, new Properties());
  private int supervisorRows;

  EmbeddedDruid() throws SQLException {
    for (String table :
        List.of(
            "segments (id $, dataSource $, created_date $, start $, \"end\" $, version $, used_status_last_updated $, partitioned BOOLEAN, used BOOLEAN, payload BLOB)",
            "dataSource (dataSource $, commit_metadata_payload BLOB)",
            "supervisors (id BIGINT, spec_id $, payload BLOB)",
            "tasks (id $, datasource $, active BOOLEAN)",
            "pendingSegments (id $, dataSource $, created_date $)")) {
      execute("CREATE TABLE druid_" + table.replace("$", "VARCHAR(255)"));
    }
  }

  void execute(String sql, Object... values) throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      for (int i = 0; i < values.length; i++) {
        statement.setObject(i + 1, values[i]);
      }
      statement.execute();
    }
  }

  /** The ids of the segments of the datasource {@code weir}. */
  List<String> rows() throws IOException {
    return store.inTransaction(
        tables -> Lists.transform(tables.segments("weir"), DruidTables.Row::id));
  }

  /** A segment that Druid wrote. */
  void insert(String id, String version, int partition, int corePartitions) throws SQLException {
    String payload =
        "{'dataSource':'weir','interval':'%s','version':'%s','loadSpec':{},'shardSpec':{'partitionNum':%d,'partitions':%d}}"
            .formatted(DAY, version, partition, corePartitions);
    execute(
        "INSERT INTO druid_segments VALUES (?, 'weir', ?, ?, ?, ?, '', true, true, ?)",
        id,
        Interval.iso(DAY.end()),
        Interval.iso(DAY.start()),
        Interval.iso(DAY.end()),
        version,
        json(payload));
  }

  void supervise(String id, boolean suspended) throws SQLException {
    addSpec(
        id, "{'suspended':%b,'spec':{'dataSchema':{'dataSource':'weir'}}}".formatted(suspended));
  }

  void terminate(String id) throws SQLException {
    addSpec(id, "{'type':'NoopSupervisorSpec','dataSources':['weir']}");
  }

  void commitOffsets(String supervisor, String topic, String offsets) throws SQLException {
    execute(
        "INSERT INTO druid_dataSource VALUES (?, ?)",
        supervisor,
        json(
            "{'type':'kafka','partitions':{'stream':'%s','partitionSequenceNumberMap':{%s}}}"
                .formatted(topic, offsets)));
  }

  @Override
  public void close() throws SQLException {
    store.close();
    connection.close();
  }

  private void addSpec(String id, String spec) throws SQLException {
    supervisorRows++;
    execute("INSERT INTO druid_supervisors VALUES (?, ?, ?)", supervisorRows, id, json(spec));
  }

  private static byte[] json(String text) {
    return text.replace('\'', '"').getBytes(UTF_8);
  }
}
