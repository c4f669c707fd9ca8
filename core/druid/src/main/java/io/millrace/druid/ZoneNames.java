package io.millrace.druid;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableMap;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.joda.time.DateTimeZone;

/** The zones that a time's text may name. */
public final class ZoneNames {
  /** Each is one offset all year: EST is five hours behind in July too. */
  static final ImmutableMap<String, DateTimeZone> ABBREVIATIONS =
      fixed(
          """
          -10:00 HST
          -09:00 AKST
          -08:00 PST AKDT
          -07:00 MST PDT
          -06:00 MDT
          -05:00 EST CDT
          -04:00 EDT
          -03:30 NST
          -03:00 ADT ART BRT
          -02:30 NDT
          +00:00 Z UT UTC GMT WET
          +01:00 CET MET MEZ WAT WEST
          +02:00 CEST MEST MESZ EET CAT SAST
          +03:00 EEST EAT MSK
          +05:00 PKT
          +07:00 ICT WIB
          +08:00 AWST HKT PHT SGT
          +09:00 JST KST
          +09:30 ACST
          +10:00 AEST
          +10:30 ACDT
          +11:00 AEDT
          +12:00 NZST
          +13:00 NZDT""");

  /** In wide use for several zones. CST is both Chicago's and China's. */
  private static final Pattern AMBIGUOUS =
      Pattern.compile("(?<![A-Z])(AMT|AST|BST|CST|GST|IST|SST)(?![A-Z\\d])");

  private static final Pattern OFFSET = Pattern.compile("(UTC|GMT)?[-+][\\d:]+");

  private ZoneNames() {}

  /** The offset that an abbreviation in the text stands for. Throws if it stands for several. */
  public static Optional<ZoneOffset> offsetIn(String text) {
    requireUnambiguous(text);
    return Splitter.onPattern("[^A-Za-z/_]")
        .splitToStream(text)
        .filter(ABBREVIATIONS::containsKey)
        .findFirst()
        .map(name -> ZoneOffset.ofTotalSeconds(zone(name).getOffset(0) / 1_000));
  }

  /** From an abbreviation, an offset, or an id such as {@code Asia/Tokyo}. */
  static DateTimeZone zone(String name) {
    DateTimeZone abbreviated = ABBREVIATIONS.get(name);
    if (abbreviated != null) {
      return abbreviated;
    }
    requireUnambiguous(name);
    if (!OFFSET.matcher(name).matches()) {
      return DateTimeZone.forID(name);
    }
    try {
      return DateTimeZone.forOffsetMillis(
          1_000 * ((ZoneOffset) ZoneId.of(name).normalized()).getTotalSeconds());
    } catch (DateTimeException e) {
      throw new IllegalArgumentException(e);
    }
  }

  /** Throws if the text holds an abbreviation that several zones share. */
  static void requireUnambiguous(String text) {
    Matcher name = AMBIGUOUS.matcher(text);
    if (name.find()) {
      throw new UnclearTimeException(
          "several zones are called %s; make __time with timestamp_parse, which takes the zone"
              .formatted(name.group()));
    }
  }

  private static ImmutableMap<String, DateTimeZone> fixed(String table) {
    ImmutableMap.Builder<String, DateTimeZone> zones = ImmutableMap.builder();
    for (String line : table.lines().toList()) {
      DateTimeZone zone = DateTimeZone.forID(line.substring(0, line.indexOf(' ')));
      Splitter.on(' ').splitToStream(line).skip(1).forEach(name -> zones.put(name, zone));
    }
    return zones.buildOrThrow();
  }
}
