package io.millrace.sql;

import com.google.common.base.Strings;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLDataException;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Types;
import java.time.DateTimeException;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * MySQL's binary protocol, which a query with a {@code FLOAT} takes: as text the server sends only
 * six digits of one.
 */
final class MySqlBinary {
  /** The scale of a {@code FLOAT} that was declared with none. */
  static final int NO_SCALE = 31;

  private static final MathContext AS_TEXT = new MathContext(6, RoundingMode.HALF_EVEN);

  private MySqlBinary() {}

  static PreparedStatement prepare(Connection connection, String sql) throws SQLException {
    PreparedStatement text = connection.prepareStatement(sql);
    ResultSetMetaData columns = text.getMetaData();
    for (int column = 1; columns != null && column <= columns.getColumnCount(); column++) {
      if (columns.getColumnType(column) == Types.REAL) {
        text.close();
        return connection
            .unwrap(org.mariadb.jdbc.Connection.class)
            .prepareInternal(
                sql,
                Statement.NO_GENERATED_KEYS,
                ResultSet.TYPE_FORWARD_ONLY,
                ResultSet.CONCUR_READ_ONLY,
                true);
      }
    }
    return text;
  }

  /** The value as the text protocol has it. */
  static float shortened(float whole) {
    return new BigDecimal(whole).round(AS_TEXT).floatValue();
  }

  /** A date such as 2024-00-10, which the driver cannot spell if it came in binary. */
  static @Nullable String oddDate(ResultSet row, int column) throws SQLException {
    try {
      return row.getString(column);
    } catch (DateTimeException e) {
      throw new SQLDataException(
          "\"%s\" has a date whose month or day is 0; cast it to CHAR in the query"
              .formatted(row.getMetaData().getColumnLabel(column)),
          "22007",
          e);
    }
  }

  /**
   * The binary protocol spells a time of day with six decimals or none, and text with its scale.
   */
  static @Nullable String time(ResultSet row, int column) throws SQLException {
    String sent = row.getString(column);
    int scale = row.getMetaData().getScale(column);
    if (sent == null || scale == 0 || scale > 6) {
      return sent;
    }
    String decimals = Strings.padEnd(StringUtils.substringAfter(sent, "."), scale, '0');
    return StringUtils.substringBefore(sent, ".") + "." + decimals.substring(0, scale);
  }
}
