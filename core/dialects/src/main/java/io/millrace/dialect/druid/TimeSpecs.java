package io.millrace.dialect.druid;

import static java.util.Objects.requireNonNullElse;

import com.google.common.primitives.Longs;
import io.millrace.columns.Interval;
import io.millrace.druid.time.Granularity;
import io.millrace.druid.time.TimeFormat;
import io.millrace.druid.time.Times;
import io.millrace.pipeline.TimeBuckets;
import io.millrace.pipeline.TimeField;
import io.millrace.spec.SpecNode;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/** Reads {@code timestampSpec} and {@code granularitySpec}. */
public final class TimeSpecs {
  private TimeSpecs() {}

  public static TimeField timeField(SpecNode spec) {
    SpecNode format = spec.get("format");
    format.parseIfPresent(TimeFormat::of);
    return new TimeField(
        spec.get("column").text("timestamp"),
        format.text("auto"),
        spec.get("missingValue").parseIfPresent(TimeSpecs::instant));
  }

  public static TimeBuckets buckets(SpecNode spec, boolean stream) {
    SpecNode listed = spec.get("intervals");
    List<Interval> intervals =
        listed.elements().stream().map(interval -> interval.parse(Times::interval)).toList();
    Granularity query = granularity(spec.get("queryGranularity"), "none");
    Granularity segments = granularity(spec.get("segmentGranularity"), "day");
    SpecNode type = spec.get("type");
    switch (type.text("uniform")) {
      case "uniform" -> {
        if (stream && !intervals.isEmpty()) {
          listed.warn("has no effect on a stream, as in Druid");
        }
        return new TimeBuckets(segments, query, stream ? List.of() : intervals);
      }
      case "arbitrary" -> {
        List<Interval> sorted =
            intervals.stream().sorted(Comparator.comparingLong(Interval::start)).toList();
        if (sorted.isEmpty()
            || IntStream.range(1, sorted.size())
                .anyMatch(i -> sorted.get(i).overlaps(sorted.get(i - 1)))) {
          throw listed.refusal("an arbitrary granularitySpec needs intervals that do not overlap");
        }
        return new TimeBuckets(null, query, sorted);
      }
      default ->
          throw type.refusal("unknown type \"" + type.text() + "\"; use uniform or arbitrary");
    }
  }

  public static Granularity granularity(SpecNode spec, String fallback) {
    if (!spec.isObject()) {
      return spec.convert(() -> Granularity.named(spec.text(fallback)));
    }
    SpecNode type = spec.require("type");
    return switch (type.text()) {
      case "period" -> {
        String period = spec.require("period").text();
        String zone = spec.get("timeZone").text("UTC");
        String origin = spec.get("origin").parseIfPresent(text -> Interval.iso(instant(text)));
        yield spec.convert(() -> Granularity.period(period, zone, origin));
      }
      case "duration" ->
          Granularity.duration(
              spec.require("duration").number(0, 1, Long.MAX_VALUE / 4),
              requireNonNullElse(spec.get("origin").parseIfPresent(TimeSpecs::instant), 0L));
      default -> type.parse(Granularity::named);
    };
  }

  private static long instant(String text) {
    Long millis = text.length() > 4 ? Longs.tryParse(text) : null;
    return millis != null ? millis : Times.instant(text);
  }
}
