package io.millrace.kudu;

import static java.util.Objects.requireNonNull;

import io.millrace.chunk.UnreachableException;
import io.millrace.event.Row;
import io.millrace.pipeline.RowSink;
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
import org.apache.kudu.client.Status;
import org.jspecify.annotations.Nullable;

/** Inserts or upserts rows. One without names fills the table's columns in their order. */
final class KuduRows implements RowSink {
  private static final int ROWS_AT_ONCE = 2_048;

  private final KuduSink spec;
  private final Cluster cluster;
  private @Nullable KuduTable table;

  KuduRows(KuduSink spec) {
    this.spec = spec;
    cluster = new Cluster(spec.table());
  }

  @Override
  public void check() {
    table = cluster.open();
  }

  @Override
  public Map<Integer, String> write(List<Row> rows) {
    KuduTable known = table != null ? table : cluster.open();
    // Forgotten until the rows are written, so that the next try finds the table as it is then.
    table = null;
    Map<Integer, String> refused = send(known, rows);
    // Kudu refuses each row of a table that was dropped or altered, as if the row were at fault.
    KuduTable current = refused.isEmpty() ? known : cluster.open();
    if (!current.getTableId().equals(known.getTableId())
        || !current.getSchema().getColumns().equals(known.getSchema().getColumns())) {
      throw new UnreachableException("the table " + known.getName() + " has changed");
    }
    table = known;
    return refused;
  }

  @Override
  public void close() throws IOException {
    cluster.close();
  }

  private Map<Integer, String> send(KuduTable target, List<Row> rows) {
    Map<Integer, String> refused = new HashMap<>();
    KuduSession session = cluster.client().newSession();
    session.setFlushMode(SessionConfiguration.FlushMode.MANUAL_FLUSH);
    session.setMutationBufferSpace(ROWS_AT_ONCE);
    try {
      IdentityHashMap<Operation, Integer> sent = new IdentityHashMap<>();
      for (int index = 0; index < rows.size(); index++) {
        try {
          Operation change = operation(target, rows.get(index));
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

  private void note(
      List<OperationResponse> responses,
      IdentityHashMap<Operation, Integer> sent,
      Map<Integer, String> refused) {
    for (OperationResponse response : responses) {
      RowError error = response.getRowError();
      if (error != null) {
        if (!isFaultOfTheRow(error.getErrorStatus())) {
          throw cluster.failure(error.getErrorStatus());
        }
        refused.put(
            requireNonNull(sent.get(error.getOperation())),
            "Kudu refused it: " + error.getErrorStatus());
      }
    }
    sent.clear();
  }

  /** A row is not found if no partition covers its key. */
  private static boolean isFaultOfTheRow(Status status) {
    return status.isAlreadyPresent()
        || status.isNotFound()
        || status.isInvalidArgument()
        || status.isImmutable();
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
