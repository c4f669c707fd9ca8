package io.millrace.catalog;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.millrace.columns.Interval;
import io.millrace.druid.time.Times;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One of Druid's retention rules. Bad ones throw {@link IllegalArgumentException}. */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record Rule(
    String type,
    @Nullable String interval,
    @Nullable String period,
    @Nullable Boolean includeFuture) {
  private static final Pattern TYPES =
      Pattern.compile("(load|drop|broadcast)(Forever|ByInterval|ByPeriod)|dropBeforeByPeriod");

  public Rule {
    if (!TYPES.matcher(String.valueOf(type)).matches()) {
      throw new IllegalArgumentException(
          "unknown rule \"%s\"; use loadForever, loadByInterval, loadByPeriod, the same with drop, or dropBeforeByPeriod"
              .formatted(type));
    }
    if (type.endsWith("ByInterval")) {
      Times.interval(required(interval, type + " needs an interval"));
    } else if (type.endsWith("ByPeriod")) {
      Times.before(required(period, type + " needs a period"), 0);
    }
  }

  /** The first rule that applies decides. With none, the data stays. */
  public static boolean drop(List<Rule> rules, Interval segment, long now) {
    return rules.stream()
        .filter(rule -> rule.appliesTo(segment, now))
        .findFirst()
        .filter(Rule::drops)
        .isPresent();
  }

  private boolean drops() {
    return type.startsWith("drop");
  }

  /** A segment is loaded if any of it is in the rule's time, and dropped only if all of it is. */
  private boolean appliesTo(Interval segment, long now) {
    Interval time = time(now);
    return drops() ? time.encloses(segment) : time.overlaps(segment);
  }

  private Interval time(long now) {
    if (type.endsWith("Forever")) {
      return Interval.ETERNITY;
    }
    if (type.endsWith("ByInterval")) {
      return Times.interval(requireNonNull(interval));
    }
    long ago = Times.before(requireNonNull(period), now);
    return type.equals("dropBeforeByPeriod")
        ? new Interval(Interval.ETERNITY.start(), ago)
        : new Interval(ago, Boolean.FALSE.equals(includeFuture) ? now : Interval.ETERNITY.end());
  }

  private static String required(@Nullable String value, String complaint) {
    if (value == null) {
      throw new IllegalArgumentException(complaint);
    }
    return value;
  }
}
