package io.millrace.druid.time;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableMap;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.joda.time.DateTimeZone;
import org.jspecify.annotations.Nullable;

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

  /** In wide use for several offsets. CST is both Chicago's and China's. */
  private static final ImmutableMap<String, List<String>> SHARED =
      ImmutableMap.of(
          "AMT", List.of("-04:00", "+04:00"),
          "AST", List.of("-04:00", "+03:00"),
          "BST", List.of("+01:00", "+06:00"),
          "CST", List.of("-06:00", "+08:00", "-05:00"),
          "GST", List.of("+04:00", "-02:00"),
          "IST", List.of("+05:30", "+01:00", "+02:00"),
          "SST", List.of("-11:00", "+08:00"));

  private static final Pattern SHARED_NAME =
      Pattern.compile("(?<![A-Z])(" + String.join("|", SHARED.keySet()) + ")(?![A-Z\\d])");

  /** These are also the ids of regions, which have summer time. */
  private static final Pattern ALSO_AN_ID = Pattern.compile("(?<![A-Z])[CEMW]ET(?![A-Z])");

  private static final Pattern OFFSET = Pattern.compile("(UTC|GMT)?[-+][\\d:]+");

  private ZoneNames() {}

  /** The offset that an abbreviation in the text stands for. Throws if it stands for several. */
  public static Optional<ZoneOffset> offsetIn(String text) {
    String shared = sharedIn(text);
    if (shared != null) {
      throw unsettled(shared);
    }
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
    if (!OFFSET.matcher(name).matches()) {
      if (!DateTimeZone.getAvailableIDs().contains(name)) {
        throw new BadTimeException("no zone is called " + name);
      }
      return DateTimeZone.forID(name);
    }
    try {
      return DateTimeZone.forOffsetMillis(
          1_000 * ((ZoneOffset) ZoneId.of(name).normalized()).getTotalSeconds());
    } catch (DateTimeException e) {
      throw new IllegalArgumentException(e);
    }
  }

  /** The zone that was read from the text as an id, unless that id is an abbreviation. */
  static DateTimeZone abbreviatedOr(DateTimeZone byId, String text) {
    Matcher name = ALSO_AN_ID.matcher(text);
    return text.contains("ET") && name.find() ? zone(name.group()) : byId;
  }

  static boolean isShared(String name) {
    return SHARED.containsKey(name);
  }

  /** The abbreviation in the text that several zones share, or null. */
  static @Nullable String sharedIn(String text) {
    Matcher name = SHARED_NAME.matcher(text);
    return name.find() ? name.group() : null;
  }

  /** What a shared abbreviation means in the zone. Throws if the zone does not go by it. */
  static int offsetOfShared(String name, DateTimeZone zone, long local) {
    for (String meaning : SHARED.getOrDefault(name, List.of())) {
      int offset = 1_000 * ZoneOffset.of(meaning).getTotalSeconds();
      long millis = local - offset;
      if (offset == zone.getStandardOffset(millis) || offset == zone.getOffset(millis)) {
        return offset;
      }
    }
    throw zone.equals(DateTimeZone.UTC)
        ? unsettled(name)
        : new UnclearTimeException(name + " is not the time of " + zone.getID());
  }

  /** The zone's offset when its clocks first showed that time. Throws if they skipped it. */
  static int earlierOffset(DateTimeZone zone, long local) {
    int offset = zone.getOffsetFromLocal(local);
    if (offset != zone.getOffset(local - offset)) {
      throw new BadTimeException("clocks in " + zone.getID() + " skipped that time");
    }
    return offset;
  }

  /** Throws if the zone's clocks showed at another time what they did at this one. */
  static void requireShownOnce(DateTimeZone zone, long millis) {
    if (!zone.isFixed() && zone.adjustOffset(millis, false) != zone.adjustOffset(millis, true)) {
      throw new UnclearTimeException("clocks in " + zone.getID() + " showed that time twice");
    }
  }

  private static UnclearTimeException unsettled(String name) {
    return new UnclearTimeException(
        "several zones are called "
            + name
            + "; make __time with timestamp_parse, and give the zone as its third argument");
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
