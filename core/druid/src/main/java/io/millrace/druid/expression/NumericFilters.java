package io.millrace.druid.expression;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Ascii;
import com.google.common.primitives.Longs;
import io.millrace.columns.NumberText;
import io.millrace.columns.Schema;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.commons.lang3.Strings;
import org.apache.druid.math.expr.ExprEval;
import org.jspecify.annotations.Nullable;

/**
 * Has each filter that compares numbers read its field by the rule of {@link NumberText}. Another
 * filter may read the same field as text, so the number goes under a column name of its own.
 */
final class NumericFilters {
  private static final String PREFIX = "\0number ";

  private NumericFilters() {}

  /** Points the numeric filters in the JSON at the numbers of their fields. */
  static void redirect(JsonNode json) {
    if (json instanceof ObjectNode filter && comparesNumbers(filter)) {
      String key = filter.path("type").asText().equals("bound") ? "dimension" : "column";
      if (filter.hasNonNull(key) && !filter.get(key).asText().equals(Schema.TIME_NAME)) {
        filter.put(key, PREFIX + filter.get(key).asText());
      }
    }
    json.forEach(NumericFilters::redirect);
  }

  /** The field that a filter's column stands for. */
  static String field(String column) {
    return Strings.CS.removeStart(column, PREFIX);
  }

  static Supplier<@Nullable Object> column(String name, Scope scope) {
    Supplier<@Nullable Object> field = scope.field(field(name));
    return name.startsWith(PREFIX) ? () -> number(field.get()) : field;
  }

  private static boolean comparesNumbers(JsonNode filter) {
    JsonNode ordering = filter.path("ordering");
    return switch (filter.path("type").asText()) {
      case "bound" ->
          !filter.hasNonNull("extractionFn")
              && Ascii.equalsIgnoreCase(ordering.path("type").asText(ordering.asText()), "numeric");
      case "range", "equals", "inType" ->
          Set.of("LONG", "FLOAT", "DOUBLE")
              .contains(Ascii.toUpperCase(filter.path("matchValueType").asText()));
      default -> false;
    };
  }

  private static @Nullable Object number(@Nullable Object value) {
    if (value instanceof List<?> list) {
      // Druid matches the elements of a list as text.
      return list.stream().map(each -> each instanceof String text ? plain(text) : each).toList();
    }
    if (value instanceof String text) {
      String plain = plain(text);
      Long whole = plain == null ? null : Longs.tryParse(plain);
      return plain == null || whole != null ? whole : (Object) Double.valueOf(plain);
    }
    return value instanceof Number real && Double.isNaN(real.doubleValue()) ? null : value;
  }

  private static @Nullable String plain(String text) {
    return Casts.respelt(ExprEval.ofString(text)).asString();
  }
}
