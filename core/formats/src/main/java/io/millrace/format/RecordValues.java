package io.millrace.format;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Maps;
import io.millrace.columns.Json;
import io.millrace.event.TemporalValue;
import java.util.Collection;
import java.util.Date;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.kitesdk.morphline.api.Record;

/** Converts between a morphline's values, which may be any objects, and those of an event. */
public final class RecordValues {
  private RecordValues() {}

  /** One value is itself, and several are a list. */
  public static @Nullable Object toField(List<?> values) {
    return values.size() == 1 ? plain(values.get(0)) : values.isEmpty() ? null : plain(values);
  }

  public static void addTo(Record record, String name, @Nullable Object value) {
    if (value instanceof List<?> values) {
      values.stream().filter(Objects::nonNull).forEach(each -> record.put(name, each));
    } else if (value != null) {
      record.put(name, value instanceof TemporalValue moment ? moment.toString() : value);
    }
  }

  /** What a reject keeps of a record that was only part of its input. */
  public static byte[] describe(Record record) {
    Map<String, @Nullable Object> fields = new TreeMap<>();
    record
        .getFields()
        .asMap()
        .forEach((name, values) -> fields.put(name, isAttachment(name) ? null : plain(values)));
    return Json.write(Maps.filterValues(fields, Objects::nonNull));
  }

  public static boolean isAttachment(String field) {
    return field.startsWith("_attachment_");
  }

  @SuppressWarnings("JavaUtilDate")
  private static @Nullable Object plain(@Nullable Object value) {
    if (value == null
        || value instanceof String
        || value instanceof Boolean
        || value instanceof byte[]) {
      return value;
    }
    if (value instanceof Number number) {
      return number instanceof Short || number instanceof Byte || number instanceof Integer
          ? (Object) number.longValue()
          : number;
    }
    if (value instanceof Collection<?> values) {
      return values.stream().map(RecordValues::plain).toList();
    }
    if (value instanceof Map<?, ?> members) {
      Map<String, @Nullable Object> copy = new LinkedHashMap<>();
      members.forEach((key, member) -> copy.put(String.valueOf(key), plain(member)));
      return copy;
    }
    if (value instanceof JsonNode json) {
      return plain(Json.read(Json.write(json), Object.class));
    }
    return value instanceof Date date ? new TemporalValue(date.getTime(), 0) : value.toString();
  }
}
