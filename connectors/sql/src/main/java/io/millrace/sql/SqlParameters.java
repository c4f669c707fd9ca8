package io.millrace.sql;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.ImmutableSet;
import io.millrace.columns.Json;
import io.millrace.columns.NumberText;
import io.millrace.event.TemporalValue;
import java.math.BigDecimal;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Types;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.temporal.Temporal;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Gives a statement a row's values. The built-in databases get text, which they convert or refuse
 * as they would a literal.
 */
final class SqlParameters {
  private static final ImmutableSet<SqlType> NUMBERS =
      ImmutableSet.of(SqlType.WHOLE, SqlType.DECIMAL, SqlType.DOUBLE, SqlType.FLOAT);

  private SqlParameters() {}

  static void set(
      PreparedStatement statement,
      int index,
      TargetTable.Target column,
      @Nullable Object value,
      Dialect dialect)
      throws SQLException {
    Object typed = value != null && column.type().isTime() ? time(value, column.type()) : value;
    if (value instanceof String text && NUMBERS.contains(column.type())) {
      typed = number(text);
    }
    if (typed == null) {
      statement.setNull(index, dialect == Dialect.POSTGRESQL ? Types.OTHER : column.code());
    } else if (typed instanceof byte[] bytes && column.type() == SqlType.BYTES) {
      statement.setBytes(index, bytes);
    } else if (dialect == Dialect.POSTGRESQL) {
      statement.setObject(
          index,
          column.type() == SqlType.ARRAY ? array(typed) : text(typed, column.type()),
          Types.OTHER);
    } else if (typed instanceof Number || typed instanceof Boolean || typed instanceof Temporal) {
      statement.setObject(index, typed instanceof TemporalValue ? typed.toString() : typed);
    } else {
      statement.setString(index, text(typed, column.type()));
    }
  }

  /** Text that is no number is left for the database to refuse. */
  private static String number(String text) {
    try {
      BigDecimal number = NumberText.isPlain(text) ? null : NumberText.read(text);
      return number == null ? text : number.toPlainString();
    } catch (NumberFormatException e) {
      return text;
    }
  }

  /**
   * A whole number is epoch milliseconds. Text that is not an ISO 8601 instant is left to the
   * database.
   */
  private static Object time(Object value, SqlType type) {
    Instant instant;
    try {
      if (value instanceof TemporalValue moment) {
        instant = moment.toInstant();
      } else {
        instant =
            value instanceof Long millis
                ? Instant.ofEpochMilli(millis)
                : OffsetDateTime.parse(value.toString()).toInstant();
      }
    } catch (DateTimeException e) {
      return value;
    }
    return switch (type) {
      case DATE -> LocalDate.ofInstant(instant, ZoneOffset.UTC);
      case TIMESTAMP -> LocalDateTime.ofInstant(instant, ZoneOffset.UTC);
      default -> instant.atOffset(ZoneOffset.UTC);
    };
  }

  private static String text(Object value, SqlType type) {
    if (value instanceof List<?>
        || value instanceof Map<?, ?>
        || (type == SqlType.JSON && !(value instanceof String))) {
      return new String(Json.write(value), UTF_8);
    }
    if (value instanceof TemporalValue moment && type == SqlType.WHOLE) {
      return String.valueOf(moment.longValue());
    }
    if (value instanceof byte[] bytes) {
      return Base64.getEncoder().encodeToString(bytes);
    }
    // PostgreSQL would read the backslashes of text for a column of bytes as escapes.
    return type == SqlType.BYTES ? value.toString().replace("\\", "\\\\") : value.toString();
  }

  /** PostgreSQL's literal. One value is an array of one. */
  private static String array(Object value) {
    return (value instanceof List<?> list ? list : List.of(value))
        .stream()
            .map(
                element ->
                    element == null
                        ? "NULL"
                        : element instanceof List<?>
                            ? array(element)
                            : '"'
                                + text(element, SqlType.TEXT)
                                    .replace("\\", "\\\\")
                                    .replace("\"", "\\\"")
                                + '"')
            .collect(Collectors.joining(",", "{", "}"));
  }
}
