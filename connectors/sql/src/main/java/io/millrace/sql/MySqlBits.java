package io.millrace.sql;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.common.base.CharMatcher;
import java.math.BigInteger;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLDataException;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * Reads MySQL's {@code BIT}. The server sends a column's bits as bytes, but those of an expression
 * such as {@code MAX(flags)} may come as decimal digits, and it does not say which.
 */
final class MySqlBits {
  private MySqlBits() {}

  static @Nullable BigInteger read(ResultSet row, int column) throws SQLException {
    byte[] sent = row.getBytes(column);
    if (sent == null) {
      return null;
    }
    BigInteger bits = new BigInteger(1, sent);
    String text = new String(sent, ISO_8859_1);
    if (text.isEmpty() || !CharMatcher.inRange('0', '9').matchesAllOf(text)) {
      return bits;
    }
    ResultSetMetaData columns = row.getMetaData();
    int width = columns.getPrecision(column);
    if (sent.length != (width + Byte.SIZE - 1) / Byte.SIZE || bits.bitLength() > width) {
      return new BigInteger(text);
    }
    if (columns.getTableName(column).isEmpty()) {
      throw new SQLDataException(
          "the BIT expression \"%s\" may be %s or %s; add + 0 to it in the query"
              .formatted(columns.getColumnLabel(column), text, bits),
          "22018");
    }
    return bits;
  }
}
