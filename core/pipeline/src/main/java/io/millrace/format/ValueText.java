package io.millrace.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.columns.Json;
import java.math.BigDecimal;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.StringUtils;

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
    if (value instanceof Moment moment) {
      return of(moment);
    }
    if (value instanceof byte[] bytes) {
      return "0x" + HexFormat.of().withUpperCase().formatHex(bytes);
    }
    return value instanceof List<?> || value instanceof Map<?, ?>
        ? new String(Json.write(value), UTF_8)
        : value.toString();
  }

  /** A formatter would cost several times as much. */
  private static String of(Moment moment) {
    LocalDateTime time = LocalDateTime.ofInstant(moment.toInstant(), ZoneOffset.UTC);
    if (moment.grain() == Moment.Grain.DAY) {
      return time.toLocalDate().toString();
    }
    String clock = time.toLocalTime().toString();
    String start = time.toLocalDate() + " ";
    if (clock.length() > "HH:mm:ss".length()) {
      return start + StringUtils.stripEnd(clock, "0");
    }
    return start
        + clock
        + (time.getSecond() == 0 ? ":00" : "")
        + (moment.grain() == Moment.Grain.SECOND ? "" : ".0");
  }
}
