package io.millrace.query;

import io.millrace.columns.Interval;
import io.millrace.columns.NestedValue;
import io.millrace.query.output.Printer;
import java.io.IOException;
import java.sql.Array;
import java.sql.Blob;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.duckdb.DuckDBStruct;
import org.jspecify.annotations.Nullable;

/** Turns DuckDB's values into those of JSON, with times spelt as Druid spells them. */
final class Results {
  private Results() {}

  /** Returns whether there were more rows than the limit. */
  static boolean print(ResultSet rows, long limit, Printer printer)
      throws SQLException, IOException {
    ResultSetMetaData columns = rows.getMetaData();
    Set<String> distinct = new LinkedHashSet<>();
    List<String> types = new ArrayList<>();
    for (int column = 1; column <= columns.getColumnCount(); column++) {
      String name = columns.getColumnLabel(column);
      for (int suffix = 1; !distinct.add(name); suffix++) {
        name = columns.getColumnLabel(column) + "_" + suffix;
      }
      types.add(columns.getColumnTypeName(column));
    }
    List<String> names = List.copyOf(distinct);
    printer.begin(names, types);
    @Nullable Object[] values = new Object[names.size()];
    for (long count = 0; rows.next(); count++) {
      if (count == limit) {
        return true;
      }
      for (int i = 0; i < values.length; i++) {
        values[i] =
            plain(
                types.get(i).equals("TIMESTAMP")
                    ? rows.getObject(i + 1, LocalDateTime.class)
                    : rows.getObject(i + 1));
      }
      printer.print(names, values);
    }
    return false;
  }

  private static @Nullable Object plain(@Nullable Object value) throws SQLException {
    if (value == null
        || value instanceof Number
        || value instanceof String
        || value instanceof Boolean) {
      return value;
    }
    if (value instanceof Array array) {
      List<@Nullable Object> elements = new ArrayList<>();
      for (Object element : (Object[]) array.getArray()) {
        elements.add(plain(element));
      }
      return elements;
    }
    if ((value instanceof DuckDBStruct struct ? struct.getMap() : value) instanceof Map<?, ?> map) {
      Map<String, @Nullable Object> members = new LinkedHashMap<>();
      for (Map.Entry<?, ?> member : map.entrySet()) {
        members.put(String.valueOf(plain(member.getKey())), plain(member.getValue()));
      }
      return members;
    }
    if (value instanceof org.duckdb.JsonNode json) {
      return NestedValue.fromJson(json.toString());
    }
    if (value instanceof Blob blob) {
      return Base64.getEncoder().encodeToString(blob.getBytes(1, (int) blob.length()));
    }
    Object time = value instanceof Timestamp stamp ? stamp.toLocalDateTime() : value;
    time = time instanceof LocalDateTime local ? local.atOffset(ZoneOffset.UTC) : time;
    return time instanceof OffsetDateTime zoned
        ? Interval.iso(zoned.toInstant())
        : value.toString();
  }
}
