package io.millrace.system.benchmarks;

import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.CsvRecord;
import de.siegmar.fastcsv.writer.CsvWriter;
import de.siegmar.fastcsv.writer.LineDelimiter;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.Statement;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.apache.kudu.client.KuduClient;
import org.apache.kudu.client.KuduScanner;
import org.apache.kudu.client.RowResult;

/**
 * The least that copying the readings of {@link AddaxBench} to a text file can cost. The JVM must
 * be in UTC.
 */
final class BareLoops {
  private BareLoops() {}

  /** The arguments are the kind of input, its address, and the file to write. */
  public static void main(String[] args) throws Exception {
    Logger.getLogger("").setLevel(Level.WARNING);
    try (CsvWriter out =
        CsvWriter.builder().lineDelimiter(LineDelimiter.LF).build(Path.of(args[2]))) {
      switch (args[0]) {
        case "text" -> copyText(Path.of(args[1]), out);
        case "PostgreSQL" -> copySql(args[1], out);
        default -> copyKudu(args[1], out);
      }
    }
  }

  private static void copyText(Path file, CsvWriter out) throws IOException {
    try (CsvReader<CsvRecord> rows = CsvReader.builder().ofCsvRecord(file)) {
      rows.forEach(row -> out.writeRecord(row.getFields()));
    }
  }

  private static void copySql(String url, CsvWriter out) throws Exception {
    try (Connection connection = DriverManager.getConnection(url, "druid", null);
        Statement statement = connection.createStatement()) {
      connection.setAutoCommit(false);
      statement.setFetchSize(10_000);
      for (ResultSet row = statement.executeQuery("SELECT * FROM readings"); row.next(); ) {
        out.writeRecord(
            row.getString(1),
            row.getTimestamp(2).toString(),
            row.getString(3),
            row.getString(4),
            row.getString(5));
      }
    }
  }

  private static void copyKudu(String masters, CsvWriter out) throws IOException {
    try (KuduClient client = new KuduClient.KuduClientBuilder(masters).build()) {
      KuduScanner scanner = client.newScannerBuilder(client.openTable("readings")).build();
      scanner.setReuseRowResult(true);
      for (RowResult row : scanner) {
        out.writeRecord(
            String.valueOf(row.getLong(0)),
            row.getTimestamp(1).toString(),
            row.getString(2),
            row.getDecimal(3).toPlainString(),
            String.valueOf(row.getInt(4)));
      }
    }
  }
}
