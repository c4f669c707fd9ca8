package io.millrace.kudu;

import static java.util.Objects.requireNonNull;

import io.millrace.chunk.BadInputException;
import io.millrace.chunk.Chunk;
import io.millrace.chunk.Framing;
import io.millrace.chunk.RowWriter;
import io.millrace.chunk.Split;
import io.millrace.format.RecordChunks;
import io.millrace.pipeline.Pipeline;
import io.millrace.source.BatchInput;
import io.millrace.source.KnownColumns;
import io.millrace.source.Retracing;
import io.millrace.source.SplitList;
import io.millrace.source.SplitReader;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kudu.ColumnSchema;
import org.apache.kudu.Schema;
import org.apache.kudu.client.AsyncKuduScanner;
import org.apache.kudu.client.KuduException;
import org.apache.kudu.client.KuduPredicate.ComparisonOp;
import org.apache.kudu.client.KuduScanToken;
import org.apache.kudu.client.KuduScanner;
import org.apache.kudu.client.KuduTable;
import org.apache.kudu.client.RowResult;
import org.apache.kudu.client.RowResultIterator;
import org.apache.kudu.util.HybridTimeUtil;

/** The rows of a table at one moment, a scan token to a split. */
final class KuduInput implements BatchInput {
  /** A larger tablet is divided by its keys. */
  private static final long SPLIT_BYTES = 256 << 20;

  private final Pipeline pipeline;
  private final KuduSource source;
  private final Cluster cluster;

  /** A split's details. The token's columns start with the wanted ones. */
  record Details(byte[] token, List<String> wanted, List<String> unread) {}

  KuduInput(Pipeline pipeline, KuduSource source) {
    this.pipeline = pipeline;
    this.source = source;
    cluster = new Cluster(source.table());
  }

  @Override
  public void list(SplitList list) throws IOException {
    KuduTable table = cluster.open();
    Schema schema = table.getSchema();
    List<String> listed = source.columns().isEmpty() ? Cluster.names(schema) : source.columns();
    listed.forEach(name -> Cluster.column(schema, name));
    KnownColumns.require(pipeline, "the table", listed, Set.of());
    Map<Boolean, List<String>> byUse =
        listed.stream().collect(Collectors.partitioningBy(pipeline.newInputEvent()::reads));
    List<String> wanted = requireNonNull(byUse.get(true));
    long snapshot = now(table);
    Condition where = where(schema);
    for (Condition slice : slices(schema)) {
      Condition all = new Condition.All(List.of(slice, where));
      KuduScanToken.KuduScanTokenBuilder scan =
          cluster
              .client()
              .newScanTokenBuilder(table)
              .setProjectedColumnNames(
                  Stream.concat(wanted.stream(), residue(all).columns().map(ColumnSchema::getName))
                      .distinct()
                      .toList())
              .setFaultTolerant(true)
              .snapshotTimestampMicros(snapshot)
              .scanRequestTimeout(source.scanTimeout().toMillis())
              .cacheBlocks(false)
              .setSplitSizeBytes(SPLIT_BYTES)
              .includeTabletMetadata(false)
              .includeTableMetadata(false);
      all.conjuncts().flatMap(each -> each.pushed().stream()).forEach(scan::addPredicate);
      for (KuduScanToken token : scan.build()) {
        list.add(
            source.table().name() + ", part " + (list.splits().size() + 1),
            0,
            new Details(token.serialize(), wanted, requireNonNull(byUse.get(false))));
      }
    }
  }

  /** A fault-tolerant scan is in the order of its keys, so it gives the same rows each time. */
  @Override
  public SplitReader open(Split split, Chunk.Place start) throws IOException {
    Details details = split.details(Details.class).orElseThrow();
    try {
      Condition residue = residue(where(cluster.open().getSchema()));
      KuduScanner scanner = KuduScanToken.deserializeIntoScanner(details.token, cluster.client());
      scanner.setReuseRowResult(true);
      return new Retracing(new Scanning(scanner, details, residue), start);
    } catch (KuduException e) {
      throw cluster.failure(e.getStatus());
    }
  }

  @Override
  public void close() throws IOException {
    cluster.close();
  }

  private Condition where(Schema schema) {
    return new Condition.All(source.where().stream().map(new Where(schema)::read).toList());
  }

  private static Condition.All residue(Condition all) {
    return new Condition.All(all.conjuncts().filter(each -> each.pushed().isEmpty()).toList());
  }

  /** By the servers' clock, which a scan makes known. */
  private long now(KuduTable table) {
    try {
      KuduScanner probe =
          cluster
              .client()
              .newScannerBuilder(table)
              .readMode(AsyncKuduScanner.ReadMode.READ_AT_SNAPSHOT)
              .setProjectedColumnNames(List.of())
              .limit(1)
              .build();
      var unused = probe.nextRows();
      probe.close();
    } catch (KuduException e) {
      throw cluster.failure(e.getStatus());
    }
    long stamp = Math.max(0, cluster.client().getLastPropagatedTimestamp());
    return HybridTimeUtil.HTTimestampToPhysicalAndLogical(stamp)[0] + 1;
  }

  /** The bounds are first cut to the column's type, so that Kudu can apply each itself. */
  private List<Condition> slices(Schema schema) {
    KuduSource.KeyRange range = source.range();
    if (range == null) {
      return List.of(new Condition.All(List.of()));
    }
    ColumnSchema key = Cluster.column(schema, range.column());
    if (!key.getType().getName().startsWith("int")) {
      throw new BadInputException("splitPk: " + key.getName() + " is not a column of integers");
    }
    long highest = Long.MAX_VALUE >> (Long.SIZE - Byte.SIZE * key.getTypeSize());
    BigDecimal from = BigDecimal.valueOf(Math.max(range.lower(), -highest - 1));
    BigDecimal last = BigDecimal.valueOf(Math.min(range.upper(), highest));
    BigDecimal span =
        last.subtract(from).divide(BigDecimal.valueOf(range.slices()), 0, RoundingMode.FLOOR);
    List<Condition> slices = new ArrayList<>();
    for (; from.compareTo(last) <= 0; from = from.add(span).add(BigDecimal.ONE)) {
      slices.add(
          new Condition.All(
              List.of(
                  new Condition.Compare(key, ComparisonOp.GREATER_EQUAL, from),
                  new Condition.Compare(key, ComparisonOp.LESS_EQUAL, from.add(span).min(last)))));
    }
    return slices;
  }

  private final class Scanning extends RecordChunks implements SplitReader {
    private final KuduScanner scanner;
    private final Details details;
    private final Condition residue;
    private final int[] places;
    private final RowWriter out = new RowWriter(records);
    private RowResultIterator batch = RowResultIterator.empty();

    Scanning(KuduScanner scanner, Details details, Condition residue) {
      super(Chunk.Place.START);
      this.scanner = scanner;
      this.details = details;
      this.residue = residue;
      places =
          details.wanted.stream().mapToInt(scanner.getProjectionSchema()::getColumnIndex).toArray();
    }

    @Override
    protected boolean readNext() {
      try {
        while (batch.hasNext() || scanner.hasMoreRows()) {
          if (!batch.hasNext()) {
            batch = scanner.nextRows();
          } else if (copy(batch.next())) {
            return true;
          }
        }
        return false;
      } catch (KuduException e) {
        throw cluster.failure(e.getStatus());
      }
    }

    private boolean copy(RowResult row) {
      if (!residue.test(name -> KuduValues.read(row, row.getSchema().getColumnIndex(name)))) {
        return false;
      }
      out.beginRow();
      for (int place : places) {
        out.add(KuduValues.read(row, place));
      }
      out.endRow();
      return true;
    }

    @Override
    protected Framing framing() {
      return new Framing.TypedRows(details.wanted, details.unread);
    }

    @Override
    public long storedBytesRead() {
      return 0;
    }

    @Override
    public void close() throws IOException {
      scanner.close();
    }
  }
}
