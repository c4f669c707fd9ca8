package io.millrace.kudu;

import static java.util.Objects.requireNonNull;

import io.millrace.format.Row;
import io.millrace.pipeline.Sink;
import io.millrace.sink.RowSink;
import java.io.IOException;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kudu.ColumnSchema;
import org.apache.kudu.Schema;
import org.apache.kudu.client.KuduException;
import org.apache.kudu.client.KuduSession;
import org.apache.kudu.client.KuduTable;
import org.apache.kudu.client.Operation;
import org.apache.kudu.client.OperationResponse;
import org.apache.kudu.client.RowError;
import org.apache.kudu.client.SessionConfiguration;
import org.jspecify.annotations.Nullable;

/** Inserts or upserts rows. One without names fills the table's columns in their order. */
final class KuduRows implements RowSink {
  private static final int ROWS_AT_ONCE = 2_048;

  private final Sink.Kudu spec;
  private final Cluster cluster;
  private @Nullable KuduTable table;

  KuduRows(Sink.Kudu spec) {
    this.spec = spec;
    cluster = new Cluster(spec.table());
  }

  @Override
  public void check() {
    table = cluster.open();
  }

  @Override
  public Map<Integer, String> write(List<Row> rows) {
    if (table == null) {
      check();
    }
    Map<Integer, String> refused = new HashMap<>();
    KuduSession session = cluster.client().newSession();
    session.setFlushMode(SessionConfiguration.FlushMode.MANUAL_FLUSH);
    session.setMutationBufferSpace(ROWS_AT_ONCE);
    try {
      IdentityHashMap<Operation, Integer> sent = new IdentityHashMap<>();
      for (int index = 0; index < rows.size(); index++) {
        try {
          Operation change = operation(requireNonNull(table), rows.get(index));
          session.apply(change);
          sent.put(change, index);
        } catch (IllegalArgumentException | IllegalStateException e) {
          refused.put(index, String.valueOf(e.getMessage()));
        }
        if (sent.size() == ROWS_AT_ONCE) {
          note(session.flush(), sent, refused);
        }
      }
      note(session.close(), sent, refused);
    } catch (KuduException e) {
      throw cluster.failure(e.getStatus());
    }
    return refused;
  }

  @Override
  public void close() throws IOException {
    cluster.close();
  }

  private void note(
      List<OperationResponse> responses,
      IdentityHashMap<Operation, Integer> sent,
      Map<Integer, String> refused) {
    for (OperationResponse response : responses) {
      RowError error = response.getRowError();
      if (error != null) {
        if (Cluster.mayPass(error.getErrorStatus()) || error.getErrorStatus().isNotAuthorized()) {
          throw cluster.failure(error.getErrorStatus());
        }
        refused.put(
            requireNonNull(sent.get(error.getOperation())),
            "Kudu refused it: " + error.getErrorStatus());
      }
    }
    sent.clear();
  }

  private Operation operation(KuduTable target, Row row) {
    if (!(row instanceof Row.Put put)) {
      throw new IllegalArgumentException("Kudu takes only rows");
    }
    Schema schema = target.getSchema();
    if (put.names().isEmpty() && put.values().length != schema.getColumnCount()) {
      throw new IllegalArgumentException(
          "the row has %d values, and the table %d columns"
              .formatted(put.values().length, schema.getColumnCount()));
    }
    Operation change = spec.upsert() ? target.newUpsert() : target.newInsert();
    for (int i = 0; i < put.values().length; i++) {
      ColumnSchema column =
          put.names().isEmpty() ? schema.getColumnByIndex(i) : schema.getColumn(put.names().get(i));
      Object value = put.values()[i];
      change
          .getRow()
          .addObject(column.getName(), value == null ? null : KuduValues.forColumn(column, value));
    }
    // This throws if a key column is missing, which would otherwise fail the whole batch.
    var unused = change.getRow().encodePrimaryKey();
    return change;
  }
}
