package io.millrace.endpoint;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.UUID;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.replication.BaseReplicationEndpoint;
import org.apache.hadoop.hbase.util.Bytes;
import org.apache.hadoop.hbase.util.Threads;
import org.apache.hadoop.hbase.wal.WAL;
import org.apache.hadoop.hbase.wal.WALEdit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A replication peer that tells a connector which rows have changed. It sends keys and column
 * names, and no values: the fleet reads each row afresh. HBase keeps its log until the connector
 * has said that they are durable.
 */
public final class MillraceEndpoint extends BaseReplicationEndpoint {
  private static final Logger LOG = LoggerFactory.getLogger(MillraceEndpoint.class);
  private static final UUID PEER = UUID.nameUUIDFromBytes("millrace".getBytes(UTF_8));
  private static final int REQUEST_CHARACTERS = 1 << 20;
  private static final int LINE_CHARACTERS = 64 << 10;
  private static final int TIMEOUT_MILLIS = 30_000;
  private static final long PAUSE_MILLIS = 1_000;

  @Override
  public UUID getPeerUUID() {
    return PEER;
  }

  /** On false, HBase offers the same entries again. */
  @Override
  public boolean replicate(ReplicateContext context) {
    try {
      StringBuilder lines = new StringBuilder();
      for (WAL.Entry entry : context.getEntries()) {
        Map<byte[], List<String>> changes = changes(entry.getEdit());
        for (Map.Entry<byte[], List<String>> row : changes.entrySet()) {
          append(
              lines, entry.getKey().getTableName().getNameAsString(), row.getKey(), row.getValue());
        }
      }
      post(lines);
      return true;
    } catch (IOException e) {
      LOG.warn("cannot tell Millrace of changes, and will try again: {}", e.toString());
      Threads.sleep(PAUSE_MILLIS);
      return false;
    }
  }

  @Override
  public void start() {
    startAsync();
  }

  @Override
  public void stop() {
    stopAsync();
  }

  @Override
  protected void doStart() {
    notifyStarted();
  }

  @Override
  protected void doStop() {
    notifyStopped();
  }

  private static Map<byte[], List<String>> changes(WALEdit edit) {
    Map<byte[], List<String>> byRow = new TreeMap<>(Bytes.BYTES_COMPARATOR);
    for (Cell cell : edit.getCells()) {
      if (!WALEdit.isMetaEditFamily(cell)) {
        boolean wholeFamily =
            cell.getType() == Cell.Type.DeleteFamily
                || cell.getType() == Cell.Type.DeleteFamilyVersion;
        byRow
            .computeIfAbsent(CellUtil.cloneRow(cell), row -> new ArrayList<>())
            .add(
                "{\"family\":"
                    + quoted(CellUtil.cloneFamily(cell))
                    + (wholeFamily ? "" : ",\"qualifier\":" + quoted(CellUtil.cloneQualifier(cell)))
                    + "}");
      }
    }
    return byRow;
  }

  /** A table's name has no character that JSON would escape. */
  private void append(StringBuilder lines, String table, byte[] row, List<String> changes)
      throws IOException {
    Iterator<String> rest = changes.iterator();
    while (rest.hasNext()) {
      // Qualifiers can be long, and a request that is too large would be refused for ever.
      StringJoiner some = new StringJoiner(",");
      while (rest.hasNext() && some.length() < LINE_CHARACTERS) {
        some.add(rest.next());
      }
      lines
          .append("{\"table\":\"")
          .append(table)
          .append("\",\"key\":")
          .append(quoted(row))
          .append(",\"changed\":[")
          .append(some)
          .append("]}\n");
      if (lines.length() > REQUEST_CHARACTERS) {
        post(lines);
      }
    }
  }

  private void post(StringBuilder lines) throws IOException {
    if (lines.length() == 0) {
      return;
    }
    Map<String, String> settings = ctx.getPeerConfig().getConfiguration();
    String url = settings.get("millrace.url");
    if (url == null) {
      throw new IOException("the peer's CONFIG needs millrace.url");
    }
    HttpURLConnection request = (HttpURLConnection) URI.create(url).toURL().openConnection();
    request.setConnectTimeout(TIMEOUT_MILLIS);
    request.setReadTimeout(TIMEOUT_MILLIS);
    request.setInstanceFollowRedirects(false);
    request.setDoOutput(true);
    request.setRequestProperty("Content-Type", "application/x-ndjson");
    String tokenFile = settings.get("millrace.token-file");
    if (tokenFile != null) {
      request.setRequestProperty(
          "Authorization",
          "Bearer " + new String(Files.readAllBytes(Paths.get(tokenFile)), UTF_8).trim());
    }
    try {
      try (OutputStream body = request.getOutputStream()) {
        body.write(lines.toString().getBytes(UTF_8));
      }
      if (request.getResponseCode() != HttpURLConnection.HTTP_OK) {
        throw new IOException(url + " answered " + request.getResponseCode());
      }
      // This frees the connection for the next request.
      request.getInputStream().close();
    } catch (IOException e) {
      // An unread error would hold its socket until the region server collects it.
      request.disconnect();
      throw e;
    }
    lines.setLength(0);
  }

  private static String quoted(byte[] bytes) {
    return '"' + Base64.getEncoder().encodeToString(bytes) + '"';
  }
}
