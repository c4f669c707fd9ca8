package io.millrace.sql;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import com.google.common.base.Strings;
import io.millrace.chunk.RowWriter;
import io.millrace.columns.Interval;
import io.millrace.columns.Json;
import io.millrace.event.TemporalValue;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.Array;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Types;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.postgresql.jdbc.PgArray;

/**
 * How a column's values are taken from JDBC, so that none depends on the JVM's time zone or loses
 * digits.
 */
enum SqlType {
  TEXT,
  /** Read as the driver spells it: a UUID, a time of day, an address, a range. */
  SPELT,
  WHOLE,
  DECIMAL,
  MONEY,
  /** PostgreSQL's string of ones and zeros. */
  BIT_STRING,
  /** The same, as the number that it spells in binary. */
  BIT_STRING_NUMBER,
  /** MySQL's bits, which are a number without a sign. */
  BITS,
  ONE_BIT,
  DOUBLE,
  FLOAT,
  /** MySQL's, declared with no scale. */
  MYSQL_FLOAT,
  MYSQL_TIME,
  BOOLEAN,
  /** MySQL's boolean is a small number, and may hold others than 0 and 1. */
  TINY_BOOLEAN,
  BYTES,
  DATE,
  /** Without a zone, and so taken as UTC. */
  TIMESTAMP,
  ZONED_TIMESTAMP,
  JSON,
  ARRAY;

  static SqlType of(ResultSetMetaData columns, int column, Dialect dialect) throws SQLException {
    String name = Ascii.toLowerCase(Strings.nullToEmpty(columns.getColumnTypeName(column)));
    SqlType own = dialect == Dialect.MARIADB ? ofMySql(name, columns.getScale(column)) : null;
    return own != null
        ? own
        : switch (name) {
          case "json", "jsonb" -> JSON;
          case "timestamptz" -> ZONED_TIMESTAMP;
          case "bigint unsigned" -> DECIMAL;
          case "money" -> dialect == Dialect.POSTGRESQL ? MONEY : DECIMAL;
          case "uuid" -> SPELT;
          case "boolean" -> BOOLEAN;
          case "bit" -> ofBits(columns.getPrecision(column), dialect);
          case "varbit" -> BIT_STRING;
          default -> ofCode(columns.getColumnType(column), dialect);
        };
  }

  private static @Nullable SqlType ofMySql(String name, int scale) {
    return switch (name) {
      case "boolean" -> TINY_BOOLEAN;
      case "time" -> MYSQL_TIME;
      case "float", "float unsigned" -> scale == MySqlBinary.NO_SCALE ? MYSQL_FLOAT : FLOAT;
      default -> null;
    };
  }

  boolean isTime() {
    return this == DATE || this == TIMESTAMP || this == ZONED_TIMESTAMP;
  }

  /** PostgreSQL gives no width for an expression or an array's element. */
  private static SqlType ofBits(int width, Dialect dialect) {
    return switch (dialect) {
      case POSTGRESQL -> width == 1 ? BOOLEAN : BIT_STRING;
      case MARIADB -> width <= 1 ? ONE_BIT : BITS;
      case OTHER -> width <= 1 ? BOOLEAN : SPELT;
    };
  }

  private static SqlType ofCode(int code, Dialect dialect) {
    return switch (code) {
      case Types.CHAR, Types.VARCHAR, Types.LONGVARCHAR -> dialect.hasRawText() ? TEXT : SPELT;
      case Types.TINYINT, Types.SMALLINT, Types.INTEGER, Types.BIGINT -> WHOLE;
      case Types.NUMERIC, Types.DECIMAL -> DECIMAL;
      case Types.DOUBLE, Types.FLOAT -> DOUBLE;
      case Types.REAL -> FLOAT;
      case Types.BOOLEAN, Types.BIT -> BOOLEAN;
      case Types.BINARY, Types.VARBINARY, Types.LONGVARBINARY, Types.BLOB -> BYTES;
      case Types.DATE -> DATE;
      case Types.TIMESTAMP -> TIMESTAMP;
      case Types.TIMESTAMP_WITH_TIMEZONE -> ZONED_TIMESTAMP;
      case Types.ARRAY -> ARRAY;
      default -> SPELT;
    };
  }

  /**
   * A value that a {@link RowWriter} takes. With {@code asText}, JSON and the decimals of an array
   * keep their spelling.
   */
  @Nullable Object read(ResultSet row, int column, boolean asText) throws SQLException {
    Object value =
        switch (this) {
          case TEXT, SPELT, BIT_STRING -> row.getString(column);
          case BIT_STRING_NUMBER -> binaryNumber(row.getString(column));
          case BITS -> narrow(MySqlBits.read(row, column));
          case ONE_BIT -> BigInteger.ONE.equals(MySqlBits.read(row, column));
          case MONEY -> Money.read(row, column);
          case WHOLE -> row.getLong(column);
          case DECIMAL -> decimal(row.getString(column));
          case DOUBLE -> row.getDouble(column);
          case FLOAT, MYSQL_FLOAT -> row.getFloat(column);
          case MYSQL_TIME -> MySqlBinary.time(row, column);
          case BOOLEAN -> row.getBoolean(column);
          case TINY_BOOLEAN -> flagOrNumber(row.getLong(column));
          case BYTES -> row.getBytes(column);
          case DATE, TIMESTAMP, ZONED_TIMESTAMP -> timeOrText(row, column);
          case JSON -> asText ? row.getString(column) : json(row.getString(column));
          case ARRAY -> elements(row.getArray(column), asText);
        };
    return row.wasNull() ? null : value;
  }

  /** What a pull hashes of a key. Hashes are stored, so this must never change. */
  @Nullable Object readKey(ResultSet row, int column) throws SQLException {
    SqlType hashed =
        switch (this) {
          case MONEY -> SPELT;
          case BITS -> WHOLE;
          default -> this;
        };
    Object key = hashed.read(row, column, true);
    return this == MYSQL_FLOAT && key instanceof Float whole
        ? (Object) MySqlBinary.shortened(whole)
        : key;
  }

  /** The same as adding what {@link #read} gives, with no object made for the common types. */
  void copy(ResultSet row, int column, boolean asText, RowWriter out) throws SQLException {
    if (this == WHOLE) {
      long value = row.getLong(column);
      if (value != 0 || !row.wasNull()) {
        out.addLong(value);
        return;
      }
    } else if (this == DECIMAL) {
      String value = row.getString(column);
      if (value != null && isFinite(value)) {
        out.addDecimal(value.getBytes(ISO_8859_1));
        return;
      }
    } else if (this == TEXT) {
      byte[] value = row.getBytes(column);
      if (value != null) {
        out.addText(value);
        return;
      }
    }
    Object value = read(row, column, asText);
    out.add(
        this == DATE && value instanceof TemporalValue day
            ? day.shownTo(TemporalValue.Grain.DAY)
            : value);
  }

  /** MySQL can hold a date such as 2024-00-10. */
  private @Nullable Object timeOrText(ResultSet row, int column) throws SQLException {
    try {
      return time(row, column);
    } catch (DateTimeException e) {
      return MySqlBinary.oddDate(row, column);
    }
  }

  /** PostgreSQL's {@code infinity} stays that word. */
  private @Nullable Object time(ResultSet row, int column) throws SQLException {
    Instant instant;
    if (this == ZONED_TIMESTAMP) {
      OffsetDateTime time = row.getObject(column, OffsetDateTime.class);
      instant = time == null ? null : time.toInstant();
    } else if (this == TIMESTAMP) {
      LocalDateTime time = row.getObject(column, LocalDateTime.class);
      instant = time == null ? null : time.toInstant(ZoneOffset.UTC);
    } else {
      LocalDate day = row.getObject(column, LocalDate.class);
      instant = day == null ? null : day.atStartOfDay().toInstant(ZoneOffset.UTC);
    }
    if (instant == null) {
      return null;
    }
    return Math.abs(instant.getEpochSecond()) < Interval.ETERNITY.end() / 1_000
        ? TemporalValue.of(instant)
        : row.getString(column);
  }

  private static @Nullable Number binaryNumber(@Nullable String bits) {
    return Strings.isNullOrEmpty(bits) ? null : narrow(new BigInteger(bits, 2));
  }

  private static @Nullable Number narrow(@Nullable BigInteger whole) {
    return whole != null && whole.bitLength() < Long.SIZE ? (Number) whole.longValue() : whole;
  }

  private static Object flagOrNumber(long value) {
    return value == 0 || value == 1 ? (Object) (value == 1) : (Object) value;
  }

  /** PostgreSQL's decimals include NaN and the infinities. */
  private static @Nullable Number decimal(@Nullable String text) {
    if (text == null) {
      return null;
    }
    return isFinite(text) ? new BigDecimal(text) : (Number) Double.valueOf(text);
  }

  private static boolean isFinite(String decimal) {
    return Character.isDigit(decimal.charAt(decimal.length() - 1));
  }

  /** What cannot be read as JSON, as when it nests too deep, stays text. */
  private static @Nullable Object json(@Nullable String text) {
    try {
      return text == null ? null : Json.read(text.getBytes(UTF_8), Object.class);
    } catch (IllegalArgumentException e) {
      return text;
    }
  }

  private static @Nullable List<@Nullable Object> elements(@Nullable Array array, boolean asText)
      throws SQLException {
    if (array == null) {
      return null;
    }
    List<@Nullable Object> elements = new ArrayList<>();
    try (ResultSet rows = array.getResultSet()) {
      // The first column is the element's index.
      SqlType type =
          of(rows.getMetaData(), 2, array instanceof PgArray ? Dialect.POSTGRESQL : Dialect.OTHER);
      while (rows.next()) {
        Object element = type.read(rows, 2, asText);
        if (asText && element instanceof List<?>) {
          element = new String(Json.write(element), UTF_8);
        }
        elements.add(
            asText && element instanceof BigDecimal exact ? exact.toPlainString() : element);
      }
    }
    return elements;
  }
}
