package io.millrace.columns;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import com.google.common.collect.Lists;
import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeSet;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.SignStyle;
import java.time.temporal.ChronoField;
import java.util.List;
import java.util.Locale;

/** A span of epoch milliseconds that includes its start and excludes its end. */
public record Interval(long start, long end) {
  /** Every instant that Druid can store. */
  public static final Interval ETERNITY = new Interval(Long.MIN_VALUE / 2, Long.MAX_VALUE / 2);

  private static final DateTimeFormatter ISO =
      new DateTimeFormatterBuilder()
          .appendValue(ChronoField.YEAR, 4, 10, SignStyle.NORMAL)
          .appendPattern("-MM-dd'T'HH:mm:ss.SSS'Z'")
          .toFormatter(Locale.ROOT)
          .withZone(ZoneOffset.UTC);

  /** Reads what {@link #toString} wrote. */
  @JsonCreator
  public static Interval parse(String text) {
    int slash = text.indexOf('/');
    return new Interval(millis(text.substring(0, slash)), millis(text.substring(slash + 1)));
  }

  /** Spells an instant as Druid does: {@code 2024-03-04T10:00:00.000Z}. */
  public static String iso(long millis) {
    return ISO.format(Instant.ofEpochMilli(millis));
  }

  /** The same, with more digits if it has them. */
  public static String iso(Instant time) {
    return time.get(ChronoField.NANO_OF_SECOND) % 1_000_000 == 0
        ? ISO.format(time)
        : time.toString();
  }

  /** Reads what {@link #iso} wrote. */
  public static long millis(String iso) {
    return ISO.parse(iso, Instant::from).toEpochMilli();
  }

  public static Interval of(Range<Long> range) {
    return new Interval(range.lowerEndpoint(), range.upperEndpoint());
  }

  public static List<Interval> listOf(RangeSet<Long> ranges) {
    return ranges.asRanges().stream().map(Interval::of).toList();
  }

  /** A new set, in which intervals that touch are joined. */
  public static RangeSet<Long> union(List<Interval> intervals) {
    return TreeRangeSet.create(Lists.transform(intervals, Interval::range));
  }

  public Range<Long> range() {
    return Range.closedOpen(start, end);
  }

  public boolean contains(long millis) {
    return start <= millis && millis < end;
  }

  public boolean overlaps(Interval other) {
    return start < other.end && other.start < end;
  }

  public boolean encloses(Interval other) {
    return start <= other.start && other.end <= end;
  }

  @JsonValue
  @Override
  public String toString() {
    return iso(start) + "/" + iso(end);
  }
}
