package io.millrace.preview;

import io.millrace.columns.Interval;
import io.millrace.druid.time.TimeFormat;
import io.millrace.druid.time.Times;
import io.millrace.druid.time.UsualTimeFormats;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A field that seems to hold the events' time.
 *
 * @param rival another format that reads the same values differently, if the sample cannot tell
 */
record TimeGuess(String field, String format, LongSummaryStatistics times, @Nullable String rival) {
  private static final Interval PLAUSIBLE = Times.interval("1990/2100");
  private static final Pattern TIME_NAME =
      Pattern.compile("(?i).*(time|date|stamp|_at$|^ts$|_ts$).*");

  /** The time in the column that a user named, or else the likeliest. */
  static Optional<TimeGuess> of(Sample sample, TimeChoice choice) {
    String column = choice.column();
    if (column == null) {
      return of(sample);
    }
    List<Object> values = sample.byField().get(column);
    String format = choice.format();
    if (format == null) {
      return of(column, values);
    }
    // The user's word counts for more than what is plausible.
    TimeFormat parser = TimeFormat.of(format);
    LongSummaryStatistics times =
        values.stream()
            .flatMapToLong(value -> parse(parser, text(value)).stream())
            .summaryStatistics();
    return times.getCount() == 0
        ? Optional.empty()
        : Optional.of(new TimeGuess(column, format, times, null));
  }

  /** Of the fields that nearly every event has a time in, the first with a name like one. */
  private static Optional<TimeGuess> of(Sample sample) {
    return sample.byField().asMap().entrySet().stream()
        .filter(field -> field.getValue().size() >= 0.9 * sample.events().size())
        .flatMap(field -> of(field.getKey(), field.getValue()).stream())
        .max(
            Comparator.comparing((TimeGuess guess) -> TIME_NAME.matcher(guess.field).matches())
                .thenComparing(guess -> !guess.isNumber()));
  }

  private boolean isNumber() {
    return UsualTimeFormats.NUMERIC.contains(format);
  }

  private static Optional<TimeGuess> of(String field, Collection<Object> values) {
    List<TimeGuess> fits = new ArrayList<>();
    for (Map.Entry<String, TimeFormat> usual : UsualTimeFormats.BY_NAME.entrySet()) {
      String format = usual.getKey();
      TimeFormat parser = usual.getValue();
      if (values.stream().limit(5).anyMatch(value -> read(parser, format, value).isPresent())) {
        LongSummaryStatistics times =
            values.stream()
                .flatMapToLong(value -> read(parser, format, value).stream())
                .summaryStatistics();
        if (times.getCount() >= 0.9 * values.size()) {
          fits.add(new TimeGuess(field, format, times, null));
        }
      }
    }
    return fits.stream()
        .max(Comparator.comparingLong(fit -> fit.times.getCount()))
        .map(
            best ->
                new TimeGuess(
                    field,
                    best.format,
                    best.times,
                    fits.stream()
                        .filter(
                            other ->
                                other.times.getCount() == best.times.getCount()
                                    && other.times.getSum() != best.times.getSum())
                        .map(TimeGuess::format)
                        .findFirst()
                        .orElse(null)));
  }

  private static OptionalLong read(TimeFormat parser, String format, Object value) {
    String text = text(value);
    // Four digits alone would pass for a year.
    if (text.length() < "1/1/24".length() || (format.equals("iso") && !text.contains("-"))) {
      return OptionalLong.empty();
    }
    return parse(parser, text).stream().filter(PLAUSIBLE::contains).findAny();
  }

  private static String text(Object value) {
    return value instanceof Number number ? String.valueOf(number.longValue()) : value.toString();
  }

  private static OptionalLong parse(TimeFormat parser, String text) {
    try {
      return OptionalLong.of(parser.read(text));
    } catch (IllegalArgumentException | ArithmeticException e) {
      return OptionalLong.empty();
    }
  }
}
