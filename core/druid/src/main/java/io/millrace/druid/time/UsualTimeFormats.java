package io.millrace.druid.time;

import static java.util.Objects.requireNonNull;

import com.google.common.base.CharMatcher;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableListMultimap;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import com.google.common.collect.Multimaps;
import com.google.common.collect.Sets;
import io.millrace.columns.Interval;
import io.millrace.columns.NumberText;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The formats that are tried on times whose format is not known, the likeliest first. */
public final class UsualTimeFormats {
  /** Those in which a time is all digits. */
  public static final ImmutableList<String> NUMERIC =
      ImmutableList.of(
          "posix", "millis", "micro", "nano", "yyyyMMdd", "yyyyMMddHHmm", "yyyyMMddHHmmss");

  public static final ImmutableMap<String, TimeFormat> BY_NAME =
      Maps.toMap(
          Stream.of(
                  Stream.of("iso"),
                  NUMERIC.stream(),
                  Stream.of(
                      "auto",
                      "dd/MMM/yyyy:HH:mm:ss Z",
                      "EEE, dd MMM yyyy HH:mm:ss Z",
                      "EEE, dd MMM yyyy HH:mm:ss z",
                      "EEE MMM dd HH:mm:ss z yyyy",
                      "EEE MMM dd HH:mm:ss yyyy",
                      "yyyy-MM-dd hh:mm a",
                      "yyyy-MM-dd hh:mm:ss a",
                      "yyyy-MM-dd hh:mm:ss.SSS a"),
                  datesWithClocks())
              .flatMap(names -> names)
              .iterator(),
          TimeFormat::of);

  /** In a unit that is too fine, a number falls in 1970. */
  private static final Interval LIKELY = Times.interval("1971/2200");

  private static final CharMatcher PUNCTUATION = CharMatcher.anyOf("/.,:").precomputed();

  private static final ImmutableList<String> HALF_OF_DAY =
      ImmutableList.of(" a", "AM", "PM", "am", "pm");

  /**
   * A pattern is tried only on text with its punctuation, since bad times can come by the million.
   */
  private static final ImmutableListMultimap<String, String> PATTERNS_BY_PUNCTUATION =
      Multimaps.index(
          Sets.difference(BY_NAME.keySet(), Sets.union(Set.copyOf(NUMERIC), Set.of("iso", "auto"))),
          UsualTimeFormats::punctuation);

  private UsualTimeFormats() {}

  /** For each likely time that the text could be, the first format that reads it so. */
  public static List<String> reading(String text, TimeFormat failed) {
    List<String> names = new ArrayList<>();
    if (NumberText.isPlain(text)) {
      names.addAll(NUMERIC);
    } else {
      if (failed != AutoFormat.AUTO) {
        names.addAll(List.of("iso", "auto"));
      }
      names.addAll(PATTERNS_BY_PUNCTUATION.get(punctuation(text)));
    }
    Map<Long, String> byTime = new LinkedHashMap<>();
    for (String name : names) {
      read(requireNonNull(BY_NAME.get(name)), text)
          .filter(LIKELY::contains)
          .ifPresent(time -> byTime.putIfAbsent(time, name));
    }
    return List.copyOf(byTime.values());
  }

  /**
   * Of a text or a pattern. An offset may have a colon or not, so one after the clock's is dropped.
   */
  private static String punctuation(String text) {
    String marks = PUNCTUATION.retainFrom(text);
    while (marks.endsWith(":::")) {
      marks = marks.substring(0, marks.length() - 1);
    }
    return HALF_OF_DAY.stream().anyMatch(text::endsWith) ? marks + "a" : marks;
  }

  private static Optional<Long> read(TimeFormat format, String text) {
    if (format instanceof PatternFormat pattern && !pattern.hasShapeOf(text)) {
      return Optional.empty();
    }
    try {
      return Optional.of(format.read(text));
    } catch (IllegalArgumentException e) {
      return Optional.empty();
    }
  }

  private static Stream<String> datesWithClocks() {
    return Stream.of(
            "yyyy/MM/dd",
            "dd.MM.yyyy",
            "MM/dd/yyyy",
            "dd/MM/yyyy",
            "dd-MM-yyyy",
            "MM/dd/yy",
            "dd/MM/yy",
            "dd.MM.yy",
            "dd-MMM-yyyy",
            "dd MMM yyyy",
            "MMM dd, yyyy")
        .flatMap(
            date ->
                Stream.of("", " HH:mm", " HH:mm:ss", " HH:mm:ss.SSS", " hh:mm a", " hh:mm:ss a")
                    .map(clock -> date + clock));
  }

  /** The words by which a refusal offers these formats. */
  public static String advice(List<String> formats) {
    return "the format \"" + String.join("\" or \"", formats) + "\" would read it";
  }
}
