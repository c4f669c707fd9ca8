package io.millrace.druid.time;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Ascii;
import io.millrace.columns.Interval;
import java.util.Arrays;
import org.apache.druid.jackson.DefaultObjectMapper;
import org.apache.druid.java.util.common.DateTimes;
import org.apache.druid.java.util.common.granularity.DurationGranularity;
import org.apache.druid.java.util.common.granularity.Granularities;
import org.apache.druid.java.util.common.granularity.GranularityType;
import org.apache.druid.java.util.common.granularity.PeriodGranularity;
import org.joda.time.Period;
import org.jspecify.annotations.Nullable;

/** Divides time into buckets. Bad arguments throw {@link IllegalArgumentException}. */
public final class Granularity {
  private final org.apache.druid.java.util.common.granularity.Granularity druid;
  private final String json;

  private Granularity(
      org.apache.druid.java.util.common.granularity.Granularity druid, JsonNode json) {
    this.druid = druid;
    this.json = json.toString();
  }

  /** {@code hour}, {@code none}, {@code all} and the like, in any letter case. */
  public static Granularity named(String name) {
    for (GranularityType type : GranularityType.values()) {
      if (type.name().equalsIgnoreCase(name)) {
        JsonNode json =
            type == GranularityType.NONE || type == GranularityType.ALL
                ? typed(Ascii.toLowerCase(type.name()))
                : JsonNodeFactory.instance.textNode(type.name());
        return new Granularity(type.getDefaultGranularity(), json);
      }
    }
    throw new IllegalArgumentException(
        "unknown granularity \"%s\"; use a period, a duration, or one of %s"
            .formatted(name, Ascii.toLowerCase(Arrays.toString(GranularityType.values()))));
  }

  public static Granularity period(String period, String zone, @Nullable String origin) {
    return new Granularity(
        new PeriodGranularity(
            new Period(period), origin == null ? null : DateTimes.of(origin), Times.zone(zone)),
        typed("period").put("period", period).put("timeZone", zone).put("origin", origin));
  }

  public static Granularity duration(long millis, long origin) {
    return new Granularity(
        new DurationGranularity(millis, origin),
        typed("duration").put("duration", millis).put("origin", Interval.iso(origin)));
  }

  /** Reads what {@link #json} wrote. */
  public static Granularity parse(String json) {
    try {
      JsonNode tree = Mapper.INSTANCE.readTree(json);
      return new Granularity(
          Mapper.INSTANCE.treeToValue(
              tree, org.apache.druid.java.util.common.granularity.Granularity.class),
          tree);
    } catch (JsonProcessingException e) {
      throw new IllegalArgumentException("not a granularity: " + json, e);
    }
  }

  public Interval bucket(long millis) {
    if (druid.equals(Granularities.ALL)) {
      return Interval.ETERNITY;
    }
    long start = druid.bucketStart(millis);
    return new Interval(start, druid.increment(start));
  }

  /** Whether every millisecond is its own bucket. */
  public boolean isNone() {
    return druid.equals(Granularities.NONE);
  }

  /** The form that Druid reads from a segment's metadata. */
  public String json() {
    return json;
  }

  /** Made on first use, for a quick start. */
  private static final class Mapper {
    static final ObjectMapper INSTANCE = new DefaultObjectMapper();
  }

  private static ObjectNode typed(String type) {
    return JsonNodeFactory.instance.objectNode().put("type", type);
  }
}
