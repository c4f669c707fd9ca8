package io.millrace.druid.time;

import com.google.common.collect.ImmutableMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * Six digits that spell a month or day of 2001 to 2049. Shorter numbers stay milliseconds, since a
 * counter that stands in for a time runs through all of them.
 */
final class ShortDates {
  private static final String YEAR = "(0[1-9]|[1-4]\\d)";
  private static final String MONTH = "(0[1-9]|1[0-2])";
  private static final ImmutableMap<String, Pattern> FORMATS =
      ImmutableMap.of(
          "yyyyMM", Pattern.compile("20" + YEAR + MONTH),
          "yyMMdd", Pattern.compile(YEAR + MONTH + "(0[1-9]|[12]\\d|3[01])"));

  private ShortDates() {}

  /** How to read the text as a date, if it looks like one. */
  static Optional<String> advice(String text) {
    if (text.length() != 6) {
      return Optional.empty();
    }
    List<String> formats =
        FORMATS.entrySet().stream()
            .filter(format -> format.getValue().matcher(text).matches())
            .map(Map.Entry::getKey)
            .toList();
    return formats.isEmpty() ? Optional.empty() : Optional.of(UsualTimeFormats.advice(formats));
  }
}
