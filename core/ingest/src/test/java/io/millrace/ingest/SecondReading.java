package io.millrace.ingest;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Reads numbers and times from the manual's words, with none of the product's code: numbers by
 * peeling off characters, and times with {@code java.time} where the product has Joda. Null means
 * that the text has no reading.
 */
final class SecondReading {
  private static final Map<String, String> ABBREVIATIONS =
      Map.of(
          "EST", "-5", "EDT", "-4", "PST", "-8", "PDT", "-7", "CET", "+1", "CEST", "+2", "EET",
          "+2", "CDT", "-5", "UT", "Z");

  private static final DateTimeFormatter ISO =
      new DateTimeFormatterBuilder()
          .parseCaseInsensitive()
          .appendValue(ChronoField.YEAR, 4)
          .appendPattern("[-M[-d]]['T'[H[:m[:s")
          .appendFraction(ChronoField.NANO_OF_SECOND, 0, 9, true)
          .appendPattern("]]][XXXXX][XXXX][X]]")
          .parseDefaulting(ChronoField.MONTH_OF_YEAR, 1)
          .parseDefaulting(ChronoField.DAY_OF_MONTH, 1)
          .toFormatter()
          .withResolverStyle(ResolverStyle.STRICT);

  private SecondReading() {}

  static @Nullable BigDecimal number(String text) {
    String rest = ascii(text).strip();
    int signs = 0;
    int currencies = 0;
    boolean negative = false;
    for (String last = ""; !rest.equals(last); rest = rest.strip()) {
      last = rest;
      if (rest.startsWith("$") || rest.endsWith("$")) {
        currencies++;
        rest = rest.startsWith("$") ? rest.substring(1) : rest.substring(0, rest.length() - 1);
      } else if (rest.startsWith("-")
          || rest.startsWith("+")
          || (rest.startsWith("(") && rest.endsWith(")"))) {
        signs++;
        negative = !rest.startsWith("+");
        rest = rest.substring(1, rest.length() - (rest.startsWith("(") ? 1 : 0));
      }
    }
    BigDecimal size = signs > 1 || currencies > 1 ? null : ungrouped(rest);
    return size != null && negative ? size.negate() : size;
  }

  private static String ascii(String text) {
    StringBuilder ascii = new StringBuilder();
    for (char each : text.replace('−', '-').replace('€', '$').toCharArray()) {
      ascii.append(
          Character.isDigit(each) ? Character.forDigit(Character.digit(each, 10), 10) : each);
    }
    return ascii.toString();
  }

  private static @Nullable BigDecimal ungrouped(String text) {
    int end = CharMatcher.anyOf(".eE").indexIn(text + ".");
    List<String> groups = Splitter.on(',').splitToList(text.substring(0, end));
    String lead = groups.get(0);
    if (groups.size() > 1
        && (lead.isEmpty()
            || lead.length() > 3
            || lead.startsWith("0")
            || groups.stream().skip(1).anyMatch(group -> group.length() != 3))) {
      return null;
    }
    try {
      return new BigDecimal(String.join("", groups) + text.substring(end));
    } catch (NumberFormatException e) {
      return null;
    }
  }

  static @Nullable Long millis(String spaced, String format) {
    String text = spaced.strip();
    try {
      return switch (format) {
        case "posix" -> count(text, 3);
        case "millis" -> count(text, 0);
        case "micro" -> count(text, -3);
        case "auto", "iso" -> guess(text, format.equals("iso"));
        case "M/d/yyyy H:mm" -> local(text, "M/d/u H:m", ZoneOffset.UTC);
        default -> local(beforeZone(text), "u-M-d H:m", zone(text));
      };
    } catch (DateTimeException | NumberFormatException e) {
      return null;
    }
  }

  private static @Nullable Long guess(String text, boolean iso) {
    if (!text.matches("-?[\\d.]+") || (iso && text.length() == 4)) {
      boolean zoned = text.matches(".* \\D[^ ]*");
      return iso(zoned ? beforeZone(text) : text, zoned ? zone(text) : ZoneOffset.UTC);
    }
    int digits = new BigDecimal(text).toBigInteger().abs().toString().length();
    if (iso && digits < 10) {
      return iso(
          LocalDate.parse(text, DateTimeFormatter.BASIC_ISO_DATE).toString(), ZoneOffset.UTC);
    }
    return digits == 9 || digits > 13 ? null : count(text, digits == 10 ? 3 : 0);
  }

  private static @Nullable Long count(String text, int places) {
    BigDecimal millis = new BigDecimal(text).scaleByPowerOfTen(places);
    return millis.doubleValue() > 2.6e14 || millis.doubleValue() < -6.3e13
        ? null
        : millis.longValue();
  }

  private static long iso(String text, ZoneId zone) {
    String spelt = text.replace(' ', 'T');
    if (spelt.matches("\\d{4}-\\d{3}(T.*)?")) {
      spelt =
          LocalDate.parse(spelt.substring(0, 8), DateTimeFormatter.ISO_ORDINAL_DATE)
              + spelt.substring(8);
    }
    TemporalAccessor fields = ISO.parse(spelt);
    return LocalDate.from(fields)
        .atTime(
            Objects.requireNonNullElse(
                fields.query(TemporalQueries.localTime()), LocalTime.MIDNIGHT))
        .atZone(Objects.requireNonNullElse(fields.query(TemporalQueries.offset()), zone))
        .toInstant()
        .toEpochMilli();
  }

  private static @Nullable Long local(String text, String pattern, ZoneId zone) {
    LocalDateTime time =
        LocalDateTime.parse(
            text, DateTimeFormatter.ofPattern(pattern).withResolverStyle(ResolverStyle.STRICT));
    boolean wholeYear = time.getYear() > 0 && time.getYear() < 10_000 && text.matches(".*\\d{4}.*");
    return wholeYear ? time.atZone(zone).toInstant().toEpochMilli() : null;
  }

  private static String beforeZone(String text) {
    return text.substring(0, Math.max(0, text.lastIndexOf(' ')));
  }

  private static ZoneId zone(String text) {
    return ZoneId.of(text.substring(text.lastIndexOf(' ') + 1), ABBREVIATIONS);
  }
}
