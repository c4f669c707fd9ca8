package io.millrace.morphline.command.time;

import java.text.DateFormatSymbols;
import java.text.ParsePosition;
import java.text.SimpleDateFormat;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Date;
import java.util.List;
import java.util.Locale;
import java.util.TimeZone;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** {@link SimpleDateFormat}, whose patterns and leniency are the ones that configs rely on. */
@SuppressWarnings("JavaUtilDate")
final class LenientFormat implements TimeFormat {
  private final List<SimpleDateFormat> spellings = new ArrayList<>();

  LenientFormat(String pattern, TimeZone zone, Locale locale) {
    SimpleDateFormat format = new SimpleDateFormat(pattern, locale);
    format.setTimeZone(zone);
    long year2000 =
        LocalDate.of(2000, 1, 1).atStartOfDay(ZoneOffset.UTC).toInstant().toEpochMilli();
    format.set2DigitYearStart(new Date(year2000 - zone.getOffset(year2000)));
    spellings.add(format);

    // Java 8 abbreviated to three letters in many languages where later releases do not.
    DateFormatSymbols names = format.getDateFormatSymbols();
    names.setShortMonths(abbreviate(names.getMonths(), names.getShortMonths()));
    names.setShortWeekdays(
        Stream.of(names.getShortWeekdays())
            .map(day -> day.replace(".", ""))
            .toArray(String[]::new));
    if (!names.equals(format.getDateFormatSymbols())
        && (pattern.contains("MMM") || pattern.contains("E"))) {
      SimpleDateFormat older = (SimpleDateFormat) format.clone();
      older.setDateFormatSymbols(names);
      spellings.add(older);
    }
  }

  private static String[] abbreviate(String[] full, String[] ifAmbiguous) {
    String[] cut = Stream.of(full).map(name -> StringUtils.left(name, 3)).toArray(String[]::new);
    return Stream.of(cut).distinct().count() == cut.length ? cut : ifAmbiguous;
  }

  @Override
  public long parse(String text) {
    for (SimpleDateFormat spelling : spellings) {
      ParsePosition position = new ParsePosition(0);
      Date date = spelling.parse(text, position);
      if (date != null && position.getIndex() == text.length()) {
        return date.getTime();
      }
    }
    return NO_MATCH;
  }

  @Override
  public String format(long millis) {
    return spellings.get(0).format(new Date(millis));
  }
}
