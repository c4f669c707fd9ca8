package io.millrace.druid.time;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.joda.time.DateTimeField;
import org.joda.time.DateTimeFieldType;
import org.joda.time.DateTimeZone;
import org.joda.time.chrono.ISOChronology;
import org.joda.time.format.DateTimeParser;
import org.joda.time.format.DateTimeParserBucket;
import org.jspecify.annotations.Nullable;

/** What a pattern finds in a text. The zone is kept apart, so the time comes out as written. */
final class TimeFields extends DateTimeParserBucket {
  private final @Nullable List<Found> found;
  private boolean inRange = true;
  private @Nullable DateTimeZone namedZone;
  private @Nullable Integer writtenOffset;

  /** A number, or else a word such as {@code Tue}. */
  private record Found(DateTimeField field, int number, @Nullable String word) {
    boolean holdsAt(long local, Locale locale) {
      return word == null ? field.get(local) == number : field.set(local, word, locale) == local;
    }
  }

  private TimeFields(boolean mayDisagree) {
    super(0, ISOChronology.getInstanceUTC(), null, null, 2_000);
    found = mayDisagree ? new ArrayList<>() : null;
  }

  /** Null if the text has another shape. Fields are compared only if they {@code mayDisagree}. */
  static @Nullable TimeFields in(String text, DateTimeParser parser, boolean mayDisagree) {
    TimeFields fields = new TimeFields(mayDisagree);
    return parser.parseInto(fields, text, 0) == text.length() && fields.inRange ? fields : null;
  }

  /** The time on the clock that the text was written by. */
  long local() {
    return computeMillis(true);
  }

  @Nullable DateTimeZone namedZone() {
    return namedZone;
  }

  @Nullable Integer writtenOffset() {
    return writtenOffset;
  }

  /** Whether the time bears out every field. Joda lets one overwrite another. */
  boolean agreeWith(long local) {
    if (found != null) {
      for (Found each : found) {
        if (!each.holdsAt(local, getLocale())) {
          return false;
        }
      }
    }
    return true;
  }

  @Override
  public void saveField(DateTimeFieldType type, int number) {
    saveField(type.getField(getChronology()), number);
  }

  @Override
  public void saveField(DateTimeField field, int number) {
    super.saveField(field, number);
    inRange &= number >= field.getMinimumValue() && number <= field.getMaximumValue();
    if (found != null) {
      found.add(new Found(field, number, null));
    }
  }

  @Override
  public void saveField(DateTimeFieldType type, String word, Locale locale) {
    super.saveField(type, word, locale);
    if (found != null) {
      found.add(new Found(type.getField(getChronology()), 0, word));
    }
  }

  @Override
  public void setZone(DateTimeZone zone) {
    namedZone = zone;
  }

  @Override
  public void setOffset(Integer offset) {
    writtenOffset = offset;
  }
}
