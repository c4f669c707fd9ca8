package io.millrace.ingest;

import static io.millrace.ingest.Ingested.JSON;
import static io.millrace.ingest.Ingested.pipeline;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.columns.Json;
import io.millrace.pipeline.Pipeline;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.statistics.Statistics;

/**
 * Any text in a numeric or time column is rejected, or null for having no digit, or stored as an
 * independent reading gives it. The texts are well spelt ones, with a few characters changed.
 */
class AnyTextTest {
  private static final String NUMBER_CHARACTERS = "0123456789001,,..--+() $€−５٣eEdfx%_Na";
  private static final String TIME_CHARACTERS = "01234567890012--::/. TZ+ESPD";

  private static final Map<String, Pipeline> NUMBERS =
      Map.of(
          "double",
              pipeline(JSON, "'dimensionsSpec':{'dimensions':[{'type':'double','name':'v'}]}"),
          "long", pipeline(JSON, "'dimensionsSpec':{'dimensions':[{'type':'long','name':'v'}]}"),
          "doubleSum",
              pipeline(JSON, "'metricsSpec':[{'type':'doubleSum','name':'v','fieldName':'v'}]"),
          "longSum",
              pipeline(JSON, "'metricsSpec':[{'type':'longSum','name':'v','fieldName':'v'}]"));

  @Provide
  Arbitrary<Random> randoms() {
    return Arbitraries.randomValue(random -> new Random(random.nextLong()));
  }

  @Property(seed = "1", tries = 3_000)
  void inANumericColumn(@ForAll("randoms") Random random) {
    String type = any(random, "double", "long", "doubleSum", "longSum");
    BigDecimal amount =
        BigDecimal.valueOf(random.nextLong() >>> 1 + random.nextInt(63), random.nextInt(4));
    String digits =
        String.format(Locale.US, any(random, "%.0f", "%.3f", "%,.0f", "%,.2f", "%e"), amount);
    String spelt =
        any(random, "#", "#", "-#", "−#", "(#)", "$#", "-$#", "(€#)", "# €", " +# ", "NaN", "n/a")
            .replace("#", digits);
    String text = garbled(random, spelt, NUMBER_CHARACTERS);

    Ingested result = ingest(NUMBERS.get(type), Map.of("ts", 1, "v", text));

    BigDecimal expected = SecondReading.number(text);
    boolean whole = type.startsWith("long");
    if (text.codePoints().noneMatch(Character::isDigit)) {
      assertThat(result.rows()).as(text).containsExactly("1");
    } else if (expected != null && expected.abs().doubleValue() < 9e18 && text.equals(spelt)) {
      assertThat(result.rejects()).as(text).isEmpty();
    }
    if (result.rejects().isEmpty() && text.codePoints().anyMatch(Character::isDigit)) {
      assertThat(expected).as("%s gave %s", text, result.rows()).isNotNull();
      BigDecimal stored = new BigDecimal(result.rows().get(0).substring("1 v=".length()));
      assertThat(stored)
          .as(text)
          .isEqualByComparingTo(
              whole
                  ? new BigDecimal(expected.toBigInteger())
                  : BigDecimal.valueOf(expected.doubleValue()));
    }
    requireBothOutcomes(result);
  }

  @Property(seed = "2", tries = 3_000)
  void inATimeColumn(@ForAll("randoms") Random random) {
    Instant time = Instant.ofEpochMilli(random.nextLong(1_000_000_000_000L, 2_000_000_000_000L));
    String format =
        any(
            random,
            "auto",
            "auto",
            "auto",
            "iso",
            "posix",
            "millis",
            "micro",
            "M/d/yyyy H:mm",
            "yyyy-MM-dd HH:mm z");
    String text = garbled(random, spelt(random, time, format), TIME_CHARACTERS);
    Pipeline pipeline = pipeline(JSON, "'timestampSpec':{'column':'ts','format':'" + format + "'}");

    Ingested result = ingest(pipeline, Map.of("ts", text));

    if (result.rejects().isEmpty()) {
      assertThat(result.rows())
          .as("\"%s\" as %s", text, format)
          .containsExactly(String.valueOf(SecondReading.millis(text, format)));
    }
    requireBothOutcomes(result);
  }

  /** Now and then it is in a wrong unit, or has a short year. */
  private static String spelt(Random random, Instant time, String format) {
    if (List.of("posix", "millis", "micro").contains(format)
        || (format.equals("auto") && random.nextInt(4) == 0)) {
      return time.getEpochSecond() + any(random, "", ".25", "123", "123456", "123456789");
    }
    String pattern =
        switch (format) {
          case "M/d/yyyy H:mm" -> any(random, format, "M/d/yy H:mm");
          case "iso" -> any(random, "yyyyMMdd", "yyyy-MM-dd", "yyyy-MM-dd'T'HH:mm:ss.SSSXXX");
          case "auto" ->
              any(random, "yyyy-MM-dd'T'HH:mm:ssXXX", "yyyy-MM-dd HH:mm:ss '#'", "yyyyMMdd");
          default -> "yyyy-MM-dd HH:mm '#'";
        };
    return DateTimeFormatter.ofPattern(pattern)
        .format(time.atOffset(ZoneOffset.ofHours(random.nextInt(-2, 3))))
        .replace(
            "#",
            any(random, "UTC", "EST", "EDT", "PST", "CET", "IST", "Asia/Tokyo", "Europe/Paris"));
  }

  private static String garbled(Random random, String text, String characters) {
    StringBuilder changed = new StringBuilder(text);
    for (int edits = random.nextInt(3); edits > 0; edits--) {
      int at = random.nextInt(changed.length());
      String other = String.valueOf(characters.charAt(random.nextInt(characters.length())));
      switch (random.nextInt(changed.length() > 1 ? 3 : 2)) {
        case 0 -> changed.insert(at + random.nextInt(2), other);
        case 1 -> changed.replace(at, at + 1, other);
        default -> changed.deleteCharAt(at);
      }
    }
    return changed.toString();
  }

  private static void requireBothOutcomes(Ingested result) {
    Statistics.collect(result.rejects().isEmpty());
    Statistics.coverage(
        seen -> {
          seen.check(true).percentage(share -> share > 25.0);
          seen.check(false).percentage(share -> share > 15.0);
        });
  }

  private static Ingested ingest(Pipeline pipeline, Map<String, Object> event) {
    return Ingested.records(pipeline, List.of(Json.write(event)), List.of());
  }

  private static String any(Random random, String... choices) {
    return choices[random.nextInt(choices.length)];
  }
}
