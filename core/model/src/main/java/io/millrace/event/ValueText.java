package io.millrace.event;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.columns.Json;
import java.math.BigDecimal;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;

/** Writes a value as Addax does, but whole and always in UTC. */
public final class ValueText {
  private ValueText() {}

  public static String of(Object value) {
    if (value instanceof String text) {
      return text;
    }
    if (value instanceof BigDecimal exact) {
      return exact.toPlainString();
    }
    if (value instanceof Double || value instanceof Float) {
      String shortest = value.toString();
      return shortest.indexOf('E') < 0 ? shortest : new BigDecimal(shortest).toPlainString();
    }
    if (value instanceof TemporalValue moment) {
      return TemporalText.of(moment);
    }
    if (value instanceof byte[] bytes) {
      return "0x" + HexFormat.of().withUpperCase().formatHex(bytes);
    }
    return value instanceof List<?> || value instanceof Map<?, ?>
        ? new String(Json.write(value), UTF_8)
        : value.toString();
  }
}
