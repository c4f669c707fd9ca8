import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalDateTime;

/**
 * The least that reading the table of readings through JDBC can cost: a cursor, and each value
 * taken once.
 */
final class ReadLoop {
  private ReadLoop() {}

  public static void main(String[] args) throws SQLException {
    long sum = 0;
    try (Connection connection = DriverManager.getConnection(args[0], args[1], null);
        Statement statement = connection.createStatement()) {
      connection.setAutoCommit(false);
      statement.setFetchSize(10_000);
      ResultSet row =
          statement.executeQuery(
              "SELECT id, taken_at, station_no, state, checked, celsius, litres, created_at FROM readings");
      while (row.next()) {
        BigDecimal celsius = row.getBigDecimal(6);
        sum +=
            row.getLong(1)
                + row.getObject(2, LocalDateTime.class).getSecond()
                + row.getString(3).length()
                + row.getString(4).length()
                + (row.getBoolean(5) ? 1 : 0)
                + (celsius == null ? 0 : celsius.signum())
                + row.getLong(7)
                + row.getObject(8, LocalDateTime.class).getSecond();
      }
    }
    System.out.println(sum);
  }
}
