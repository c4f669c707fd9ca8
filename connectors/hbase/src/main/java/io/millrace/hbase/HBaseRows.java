package io.millrace.hbase;

import com.google.common.util.concurrent.Uninterruptibles;
import io.millrace.chunk.BadInputException;
import io.millrace.columns.Json;
import io.millrace.event.BadEventException;
import io.millrace.event.Row;
import io.millrace.event.TemporalValue;
import io.millrace.pipeline.RowSink;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.hbase.DoNotRetryIOException;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Mutation;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.RetriesExhaustedWithDetailsException;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.exceptions.RequestTooBigException;
import org.apache.hadoop.hbase.regionserver.NoSuchColumnFamilyException;
import org.apache.hadoop.hbase.util.Bytes;

/** Writes rows as cells, in the binary forms that {@code extractHBaseCells} reads. */
final class HBaseRows implements RowSink {
  private final HBaseSink spec;

  HBaseRows(HBaseSink spec) {
    this.spec = spec;
  }

  @Override
  public void check() {
    List<String> families;
    try (Table table = open()) {
      families =
          table.getDescriptor().getColumnFamilyNames().stream().map(Bytes::toString).toList();
    } catch (IOException e) {
      throw Clusters.failure(e);
    }
    if (spec.family() != null && !families.contains(spec.family())) {
      throw new BadInputException(
          "the table " + spec.table() + " has no family " + spec.family() + ", only " + families);
    }
  }

  /** HBase orders nothing within a batch, so one ends where a key comes again. */
  @Override
  public Map<Integer, String> write(List<Row> rows) throws IOException {
    Map<Integer, String> refused = new HashMap<>();
    Map<Integer, Mutation> batch = new LinkedHashMap<>();
    Set<byte[]> keys = new TreeSet<>(Bytes.BYTES_COMPARATOR);
    for (int index = 0; index < rows.size(); index++) {
      Mutation change;
      try {
        change = mutation(rows.get(index));
      } catch (IllegalArgumentException e) {
        refused.put(index, String.valueOf(e.getMessage()));
        continue;
      }
      if (keys.contains(change.getRow())) {
        send(batch, refused);
        batch.clear();
        keys.clear();
      }
      keys.add(change.getRow());
      batch.put(index, change);
    }
    send(batch, refused);
    return refused;
  }

  /**
   * Only a fault that is known to be the row's own refuses it. HBase also says "do not retry" of a
   * timeout, a read-only table and much else that passes.
   */
  private void send(Map<Integer, Mutation> batch, Map<Integer, String> refused) throws IOException {
    Map<Integer, Throwable> failures = attempt(batch);
    if (failures.values().stream().anyMatch(NoSuchColumnFamilyException.class::isInstance)) {
      // No row is to blame if it is the sink's own family that has gone.
      check();
    }
    for (Map.Entry<Integer, Mutation> row : batch.entrySet()) {
      Throwable failure = failures.get(row.getKey());
      if (failure == null) {
        continue;
      }
      if (isTooLarge(failure) && batch.size() > 1) {
        // One such row fails all that went to its region with it.
        send(Map.ofEntries(row), refused);
      } else if (isTooLarge(failure) || failure instanceof NoSuchColumnFamilyException) {
        refused.put(
            row.getKey(),
            "HBase refused it: "
                + StringUtils.substringBefore(Clusters.firstLine(failure), " in region "));
      } else {
        throw Clusters.failure(failure);
      }
    }
  }

  /** A cell over the server's limit has no exception class of its own. */
  private static boolean isTooLarge(Throwable failure) {
    return failure instanceof RequestTooBigException
        || (failure instanceof DoNotRetryIOException
            && Clusters.firstLine(failure).contains(" exceeds limit of "));
  }

  /** Returns why any failed, by their index. */
  private Map<Integer, Throwable> attempt(Map<Integer, Mutation> batch) throws IOException {
    List<Integer> indexes = List.copyOf(batch.keySet());
    Object[] results = new Object[batch.size()];
    Map<Integer, Throwable> failures = new HashMap<>();
    try (Table table = open()) {
      table.batch(List.copyOf(batch.values()), results);
    } catch (RetriesExhaustedWithDetailsException e) {
      for (int i = 0; i < results.length; i++) {
        if (!(results[i] instanceof Result)) {
          failures.put(indexes.get(i), results[i] instanceof Throwable own ? own : e);
        }
      }
    } catch (IOException e) {
      throw Clusters.failure(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException();
    }
    if (batch.values().stream().anyMatch(Delete.class::isInstance)) {
      // A delete hides what is put in its own millisecond.
      Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(2));
    }
    return failures;
  }

  private Mutation mutation(Row row) {
    if (row instanceof Row.Delete delete) {
      return new Delete(Bytes.toBytes(delete.key()));
    }
    if (!(row instanceof Row.Put fields)) {
      throw new IllegalArgumentException("HBase takes only rows, and deletes by key");
    }
    Object key = fields.value(spec.keyField());
    if (key == null) {
      throw new IllegalArgumentException("it has no key in \"" + spec.keyField() + "\"");
    }
    Put put = new Put(key instanceof byte[] bytes ? bytes : Bytes.toBytes(key.toString()));
    for (int i = 0; i < fields.values().length; i++) {
      String name = fields.names().get(i);
      Object value = fields.values()[i];
      if (value != null && !name.equals(spec.keyField())) {
        int colon = name.indexOf(':');
        String family = colon < 0 ? spec.family() : name.substring(0, colon);
        if (family == null) {
          throw new IllegalArgumentException(
              "the field \""
                  + BadEventException.excerpt(name)
                  + "\" names no family, and neither does the sink");
        }
        put.addColumn(
            Bytes.toBytes(family), Bytes.toBytes(name.substring(colon + 1)), bytes(value));
      }
    }
    if (put.isEmpty()) {
      throw new IllegalArgumentException("it has nothing but its key");
    }
    return put;
  }

  private static byte[] bytes(Object value) {
    if (value instanceof Long || value instanceof TemporalValue) {
      return Bytes.toBytes(((Number) value).longValue());
    }
    if (value instanceof BigDecimal exact) {
      return Bytes.toBytes(exact);
    }
    if (value instanceof Number number) {
      return number instanceof Float
          ? Bytes.toBytes(number.floatValue())
          : Bytes.toBytes(number.doubleValue());
    }
    if (value instanceof Boolean flag) {
      return Bytes.toBytes(flag);
    }
    if (value instanceof byte[] raw) {
      return raw;
    }
    return value instanceof String text ? Bytes.toBytes(text) : Json.write(value);
  }

  private Table open() throws IOException {
    return Clusters.connect(spec.cluster()).getTable(TableName.valueOf(spec.table()));
  }
}
