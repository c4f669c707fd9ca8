package io.millrace.dialect.addax;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.spec.Redaction;
import io.millrace.spec.SpecContext;
import io.millrace.spec.SpecException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Fills in the variables of an Addax job. As in Addax, a value goes into its text as it is. */
public final class AddaxVariables {
  private static final Pattern VARIABLE = Pattern.compile("\\$(?:\\{(\\w+)}|([A-Za-z_]\\w*))");

  private AddaxVariables() {}

  /** Throws {@link SpecException} if a <code>${name}</code> has no value. Dates are in UTC. */
  public static String fill(String job, Map<String, String> given, Instant now) {
    Map<String, String> values = builtIn(LocalDateTime.ofInstant(now, ZoneOffset.UTC));
    values.putAll(given);
    return VARIABLE
        .matcher(job)
        .replaceAll(
            found -> {
              String value = values.get(requireNonNullElse(found.group(1), found.group(2)));
              if (value == null && found.group(1) != null) {
                throw new SpecException(found.group(), "this variable is not set");
              }
              return Matcher.quoteReplacement(requireNonNullElse(value, found.group()));
            });
  }

  /** A {@code $name} may well be SQL or data, so one that is left is only named. */
  static void warnOfUnset(JsonNode job, SpecContext context) {
    VARIABLE
        .matcher(Redaction.of(job).toString())
        .results()
        .map(found -> found.group() + ": this variable is not set, and is taken as text")
        .distinct()
        .forEach(context.warnings::add);
  }

  private static Map<String, String> builtIn(LocalDateTime now) {
    LocalDateTime dayAgo = now.minusDays(1);
    Map<String, String> values = new HashMap<>();
    Map.of("curr_date", now, "biz_date", dayAgo)
        .forEach(
            (name, time) -> {
              values.put(name + "_short", format("yyyyMMdd", time));
              values.put(name + "_dash", format("yyyy-MM-dd", time));
            });
    Map.of(
            "curr_datetime",
            now,
            "biz_datetime",
            dayAgo,
            "biz_datetime_0",
            dayAgo.toLocalDate().atStartOfDay())
        .forEach(
            (name, time) -> {
              values.put(name + "_short", format("yyyyMMddHHmmss", time));
              values.put(name + "_dash", format("yyyy-MM-dd HH:mm:ss", time));
            });
    values.put("biz_datetime_dash", format("yyyy-MM-dd'T'HH:mm:ss", dayAgo));
    return values;
  }

  private static String format(String pattern, LocalDateTime time) {
    return DateTimeFormatter.ofPattern(pattern, Locale.ROOT).format(time);
  }
}
