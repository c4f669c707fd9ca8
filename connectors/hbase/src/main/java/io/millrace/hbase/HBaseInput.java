package io.millrace.hbase;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Lists;
import com.google.common.collect.Multimaps;
import io.millrace.chunk.BadInputException;
import io.millrace.chunk.Chunk;
import io.millrace.chunk.Framing;
import io.millrace.chunk.Split;
import io.millrace.columns.Json;
import io.millrace.format.RecordChunks;
import io.millrace.format.hbase.TableRow;
import io.millrace.morphline.hbase.HBaseColumn;
import io.millrace.morphline.hbase.HBaseRow;
import io.millrace.source.BatchInput;
import io.millrace.source.RowLookup;
import io.millrace.source.SplitList;
import io.millrace.source.SplitReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.RegionLocator;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.client.TableDescriptor;
import org.apache.hadoop.hbase.util.Bytes;
import org.jspecify.annotations.Nullable;

/** The rows of some tables: all of them, a region to a split, or those that have changed. */
record HBaseInput(HBaseSource source) implements BatchInput, RowLookup {
  private static final int GETS_AT_ONCE = 500;

  /** A split's details. An empty key is the table's start or end. */
  record Keys(String table, byte[] start, byte[] stop) {}

  @Override
  public void list(SplitList list) {
    try (Admin admin = connection().getAdmin()) {
      List<TableName> tables = tables(admin);
      if (tables.isEmpty()) {
        throw new BadInputException("HBase has no table " + source.name());
      }
      for (TableName table : tables) {
        requireFamilies(admin.getDescriptor(table));
        // The ranges are made of the regions' starts alone, so that they cover every key even while
        // a region splits.
        NavigableSet<byte[]> starts = new TreeSet<>(Arrays::compareUnsigned);
        starts.add(new byte[0]);
        try (RegionLocator regions = connection().getRegionLocator(table)) {
          Collections.addAll(starts, regions.getStartKeys());
        }
        for (byte[] start : starts) {
          list.add(
              table + ", region " + (starts.headSet(start).size() + 1),
              0,
              new Keys(
                  table.getNameAsString(),
                  start,
                  requireNonNullElse(starts.higher(start), new byte[0])));
        }
      }
    } catch (IOException e) {
      throw Clusters.failure(e);
    }
  }

  @Override
  public SplitReader open(Split split, Chunk.Place start) {
    Keys keys = split.details(Keys.class).orElseThrow();
    Scan scan = new Scan().withStopRow(keys.stop).setCacheBlocks(false);
    scan =
        start.cursor() == null
            ? scan.withStartRow(keys.start)
            : scan.withStartRow(HexFormat.of().parseHex(start.cursor()), false);
    scan.setFamilyMap(families());
    try (Table table = connection().getTable(TableName.valueOf(keys.table))) {
      return new Scanning(keys.table, table.getScanner(scan), start);
    } catch (IOException e) {
      throw Clusters.failure(e);
    }
  }

  @Override
  public List<TableRow> read(List<TableRow> changed) {
    List<TableRow> rows = new ArrayList<>(changed);
    ListMultimap<String, Integer> byTable = ArrayListMultimap.create();
    IntStream.range(0, rows.size())
        .filter(index -> source.reads(rows.get(index).table()))
        .forEach(index -> byTable.put(rows.get(index).table(), index));
    for (String name : byTable.keySet()) {
      try (Table table = connection().getTable(TableName.valueOf(name))) {
        for (List<Integer> some : Lists.partition(byTable.get(name), GETS_AT_ONCE)) {
          Result[] results =
              table.get(some.stream().map(index -> get(rows.get(index).key())).toList());
          for (int i = 0; i < results.length; i++) {
            TableRow row = rows.get(some.get(i));
            rows.set(some.get(i), new TableRow(name, row.key(), cells(results[i]), row.changed()));
          }
        }
      } catch (IOException e) {
        if (!isDropped(TableName.valueOf(name))) {
          throw Clusters.failure(e);
        }
      }
    }
    return rows;
  }

  /**
   * The last changes of a dropped table must not hold up the other tables for ever. If there are no
   * others, it may be the cluster that is wrong.
   */
  private boolean isDropped(TableName table) {
    try (Admin admin = connection().getAdmin()) {
      return !admin.tableExists(table) && !tables(admin).isEmpty();
    } catch (IOException e) {
      throw Clusters.failure(e);
    }
  }

  private List<TableName> tables(Admin admin) throws IOException {
    return Stream.of(admin.listTableNames())
        .filter(table -> source.reads(table.getNameAsString()))
        .toList();
  }

  private void requireFamilies(TableDescriptor table) {
    for (HBaseColumn column : source.columns()) {
      if (!table.hasColumnFamily(column.family().getBytes(UTF_8))) {
        throw new BadInputException(
            "the table %s has no family %s, only %s"
                .formatted(
                    table.getTableName(),
                    column.family(),
                    table.getColumnFamilyNames().stream().map(Bytes::toString).toList()));
      }
    }
  }

  private Get get(byte[] key) {
    Get get = new Get(key);
    get.getFamilyMap().putAll(families());
    return get;
  }

  /** The qualifiers to fetch of each family, or null for all. A prefix takes its whole family. */
  private Map<byte[], @Nullable NavigableSet<byte[]>> families() {
    Map<byte[], @Nullable NavigableSet<byte[]>> families = new TreeMap<>(Arrays::compareUnsigned);
    Multimaps.index(source.columns(), HBaseColumn::family)
        .asMap()
        .forEach(
            (family, columns) -> {
              NavigableSet<byte[]> qualifiers = new TreeSet<>(Arrays::compareUnsigned);
              columns.forEach(column -> qualifiers.add(column.qualifier().getBytes(UTF_8)));
              families.put(
                  family.getBytes(UTF_8),
                  columns.stream().anyMatch(HBaseColumn::isPrefix) ? null : qualifiers);
            });
    return families;
  }

  private List<HBaseRow.Cell> cells(Result result) {
    List<HBaseRow.Cell> all =
        result.isEmpty()
            ? List.of()
            : Stream.of(result.rawCells())
                .map(
                    cell ->
                        new HBaseRow.Cell(
                            CellUtil.cloneFamily(cell),
                            CellUtil.cloneQualifier(cell),
                            cell.getTimestamp(),
                            CellUtil.cloneValue(cell)))
                .toList();
    if (source.columns().stream().noneMatch(HBaseColumn::isPrefix)) {
      return all;
    }
    HBaseRow row = new HBaseRow(new byte[0], all);
    return source.columns().stream()
        .flatMap(column -> column.select(row).stream())
        .distinct()
        .toList();
  }

  private Connection connection() throws IOException {
    return Clusters.connect(source.cluster());
  }

  private final class Scanning extends RecordChunks implements SplitReader {
    private final String table;
    private final ResultScanner scanner;
    private byte @Nullable [] lastKey;

    Scanning(String table, ResultScanner scanner, Chunk.Place start) {
      super(start);
      this.table = table;
      this.scanner = scanner;
    }

    @Override
    protected boolean readNext() {
      try {
        for (Result result = scanner.next(); result != null; result = scanner.next()) {
          List<HBaseRow.Cell> cells = cells(result);
          if (!cells.isEmpty()) {
            lastKey = result.getRow();
            records.add(Json.write(new TableRow(table, lastKey, cells, null)));
            return true;
          }
        }
        return false;
      } catch (IOException | UncheckedIOException e) {
        throw Clusters.failure(e);
      }
    }

    @Override
    protected @Nullable String cursor() {
      return lastKey == null ? null : HexFormat.of().formatHex(lastKey);
    }

    @Override
    protected Framing framing() {
      return new Framing.Messages();
    }

    @Override
    public long storedBytesRead() {
      return 0;
    }

    @Override
    public void close() {
      scanner.close();
    }
  }
}
