package io.millrace.druid;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import io.millrace.columns.Interval;
import io.millrace.columns.NumberText;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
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
                      "EEE MMM dd HH:mm:ss z yyyy"),
                  datesWithClocks())
              .flatMap(names -> names)
              .iterator(),
          TimeFormat::of);

  /** In a unit that is too fine, a number falls in 1970. */
  private static final Interval LIKELY = Times.interval("1971/2200");

  private UsualTimeFormats() {}

  /** For each likely time that the text could be, the first format that reads it so. */
  public static List<String> reading(String text) {
    boolean numeric = NumberText.isPlain(text);
    Map<Long, String> byTime = new LinkedHashMap<>();
    BY_NAME.forEach(
        (name, format) -> {
          if (numeric == NUMERIC.contains(name)) {
            read(format, text)
                .filter(LIKELY::contains)
                .ifPresent(time -> byTime.putIfAbsent(time, name));
          }
        });
    return List.copyOf(byTime.values());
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
}
