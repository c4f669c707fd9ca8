package io.millrace.sql;

import com.google.common.base.CharMatcher;
import com.google.common.collect.MapMaker;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Reads PostgreSQL's {@code money}, which is spelt as the server's {@code lc_monetary} says. Only
 * the server can tell whether the last three digits of {@code 1.234} are decimals.
 */
final class Money {
  private static final Map<Connection, Integer> SCALES = new MapMaker().weakKeys().makeMap();

  private Money() {}

  static @Nullable BigDecimal read(ResultSet row, int column) throws SQLException {
    String text = row.getString(column);
    if (text == null) {
      return null;
    }
    BigDecimal amount =
        new BigDecimal(
            new BigInteger(CharMatcher.inRange('0', '9').retainFrom(text)),
            scale(row.getStatement().getConnection()));
    return CharMatcher.anyOf("-\u2212(").matchesAnyOf(text) ? amount.negate() : amount;
  }

  private static int scale(Connection connection) throws SQLException {
    Integer scale = SCALES.get(connection);
    if (scale == null) {
      try (Statement statement = connection.createStatement();
          ResultSet one = statement.executeQuery("SELECT scale(1::money::numeric)")) {
        one.next();
        scale = one.getInt(1);
      }
      SCALES.put(connection, scale);
    }
    return scale;
  }
}
