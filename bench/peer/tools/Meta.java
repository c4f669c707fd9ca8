import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.Statement;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;

/**
 * Meta JDBC_URL [SQL]: runs the statement or, without one, publishes the segment payloads on stdin.
 */
public class Meta {
  private static final ObjectMapper JSON = new ObjectMapper();

  public static void main(String[] args) throws Exception {
    try (Connection db = DriverManager.getConnection(args[0])) {
      if (args.length > 1) {
        run(db, args[1]);
      } else {
        register(db);
      }
    }
  }

  private static void run(Connection db, String sql) throws Exception {
    try (Statement statement = db.createStatement()) {
      if (!statement.execute(sql)) {
        System.out.println("{\"updated\":" + statement.getUpdateCount() + "}");
        return;
      }
      for (ResultSet rows = statement.getResultSet(); rows.next(); ) {
        Map<String, Object> row = new LinkedHashMap<>();
        for (int i = 1; i <= rows.getMetaData().getColumnCount(); i++) {
          Object value = rows.getObject(i);
          if (value instanceof java.sql.Blob blob) {
            value = new String(blob.getBytes(1, (int) blob.length()), StandardCharsets.UTF_8);
          }
          row.put(rows.getMetaData().getColumnLabel(i).toLowerCase(Locale.ROOT), value);
        }
        System.out.println(JSON.writeValueAsString(row));
      }
    }
  }

  private static void register(Connection db) throws Exception {
    String now =
        DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSS'Z'")
            .withZone(ZoneOffset.UTC)
            .format(Instant.now());
    db.setAutoCommit(false);
    try (PreparedStatement insert =
        db.prepareStatement(
            "INSERT INTO druid_segments (id, dataSource, created_date,"
                + " start, \"end\", partitioned, version, used, payload, used_status_last_updated)"
                + " VALUES (?, ?, ?, ?, ?, true, ?, true, ?, ?)")) {
      for (Iterator<JsonNode> in = JSON.readerFor(JsonNode.class).readValues(System.in);
          in.hasNext(); ) {
        JsonNode segment = in.next();
        String dataSource = segment.get("dataSource").asText();
        String version = segment.get("version").asText();
        String[] interval = segment.get("interval").asText().split("/");
        int partition = segment.get("shardSpec").path("partitionNum").asInt();
        String id =
            String.join("_", dataSource, interval[0], interval[1], version)
                + (partition == 0 ? "" : "_" + partition);
        String[] text = {id, dataSource, now, interval[0], interval[1], version};
        for (int i = 0; i < text.length; i++) {
          insert.setString(i + 1, text[i]);
        }
        insert.setBytes(7, JSON.writeValueAsBytes(segment));
        insert.setString(8, now);
        insert.executeUpdate();
        System.out.println(id);
      }
      db.commit();
    } finally {
      db.rollback();
    }
  }
}
