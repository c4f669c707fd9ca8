package io.millrace.kudu;

import com.google.common.base.Ascii;
import io.millrace.chunk.BadInputException;
import io.millrace.chunk.UnreachableException;
import io.millrace.source.KnownColumns;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import org.apache.kudu.ColumnSchema;
import org.apache.kudu.Schema;
import org.apache.kudu.client.KuduClient;
import org.apache.kudu.client.KuduException;
import org.apache.kudu.client.Status;
import org.jspecify.annotations.Nullable;

/** A client of one table's cluster, which is made when it is first needed. */
final class Cluster implements Closeable {
  private final TableAddress spec;
  private @Nullable KuduClient client;

  Cluster(TableAddress spec) {
    this.spec = spec;
  }

  static ColumnSchema column(Schema schema, String name) {
    if (!schema.hasColumn(name)) {
      throw new BadInputException(KnownColumns.absence("the table", name, names(schema), Set.of()));
    }
    return schema.getColumn(name);
  }

  static List<String> names(Schema schema) {
    return schema.getColumns().stream().map(ColumnSchema::getName).toList();
  }

  /** The client reports a tablet that it could not look up as a runtime error. */
  private static boolean mayPass(Status status) {
    return status.isTimedOut()
        || status.isNetworkError()
        || status.isServiceUnavailable()
        || status.isAborted()
        || status.isRuntimeError();
  }

  KuduClient client() {
    if (client == null) {
      client =
          new KuduClient.KuduClientBuilder(spec.masters())
              .defaultAdminOperationTimeoutMs(spec.timeout().toMillis())
              .defaultOperationTimeoutMs(spec.timeout().toMillis())
              .workerCount(1)
              .disableStatistics()
              .build();
    }
    return client;
  }

  org.apache.kudu.client.KuduTable open() {
    try {
      return client().openTable(spec.name());
    } catch (KuduException e) {
      throw e.getStatus().isNotFound()
          ? new BadInputException("Kudu has no table " + spec.name())
          : failure(e.getStatus());
    }
  }

  /** The client's own message lists every attempt, so only its start is kept. */
  BadInputException failure(Status status) {
    String cause = Ascii.truncate(status.toString().lines().findFirst().orElse(""), 160, "...");
    return mayPass(status)
        ? new UnreachableException(
            "Kudu at " + String.join(",", spec.masters()) + " did not answer: " + cause)
        : new BadInputException("Kudu refused: " + cause);
  }

  @Override
  public void close() throws IOException {
    if (client != null) {
      client.close();
    }
  }
}
