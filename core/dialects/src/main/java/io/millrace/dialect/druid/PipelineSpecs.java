package io.millrace.dialect.druid;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.CharMatcher;
import io.millrace.columns.Interval;
import io.millrace.columns.SegmentIds;
import io.millrace.druid.expression.Expression;
import io.millrace.druid.time.Granularity;
import io.millrace.format.morphline.MorphlineSpecs;
import io.millrace.pipeline.Columns;
import io.millrace.pipeline.Destination;
import io.millrace.pipeline.Format;
import io.millrace.pipeline.MorphlineSpec;
import io.millrace.pipeline.Pipeline;
import io.millrace.pipeline.Sink;
import io.millrace.pipeline.Source;
import io.millrace.pipeline.TimeBuckets;
import io.millrace.pipeline.TimeField;
import io.millrace.pipeline.Transforms;
import io.millrace.pipeline.Tuning;
import io.millrace.spec.SpecNode;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Compiles a whole Druid spec of today's form. */
public final class PipelineSpecs {
  private PipelineSpecs() {}

  public static Pipeline read(SpecNode root) {
    SpecNode spec = root.get("spec");
    root.accept("$schema", "id", "context", "resource", "groupId", "dataSource");
    // Druid repeats the parts of a supervisor beside its spec when it shows one.
    root.accept("dataSchema", "ioConfig", "tuningConfig");
    spec.accept("context", "type");

    SpecNode schema = spec.require("dataSchema");
    SpecNode io = spec.require("ioConfig");
    io.accept("type");
    String datasource = datasource(schema);
    Source source =
        SourceSpecs.read(root.get("type").isPresent() ? root.get("type") : io.get("type"), io);
    root.context().sourceRead = true;
    MorphlineSpec morphline = MorphlineSpecs.read(schema.get("transformSpec"), io);
    Sink sink = SinkSpecs.read(io.get("sink"), morphline);
    Format format = SourceSpecs.format(source.once(), io);
    Pipeline pipeline = pipeline(datasource, source, format, morphline, sink, spec, io);
    SourceSpecs.warnOfRecounting(pipeline, schema.get("metricsSpec"));
    return pipeline;
  }

  /** Completes a pipeline from the {@code dataSchema} and {@code tuningConfig} of {@code spec}. */
  public static Pipeline pipeline(
      String datasource,
      Source source,
      Format format,
      @Nullable MorphlineSpec morphline,
      @Nullable Sink sink,
      SpecNode spec,
      SpecNode io) {
    SpecNode schema = spec.get("dataSchema");
    boolean stream = source.once() instanceof Source.Endless;
    SpecNode granularity = schema.get("granularitySpec");
    Columns columns;
    TimeBuckets buckets = TimeSpecs.buckets(granularity, stream);
    Destination destination = sink;
    if (destination == null) {
      TimeField time = TimeSpecs.timeField(schema.require("timestampSpec"));
      columns = ColumnSpecs.read(schema, time, granularity.get("rollup").flag(true));
      if (!spec.context().stored) {
        requireRoomInIds(schema.get("dataSource"), buckets.segments());
      }
      destination = new Destination.Segments(time, buckets);
    } else {
      columns = SinkSpecs.columns(schema);
    }
    Tuning tuning = TuningSpecs.read(spec.get("tuningConfig"), io, columns, buckets, stream);
    return new Pipeline(
        datasource,
        source,
        format,
        transforms(schema.get("transformSpec"), morphline),
        columns,
        tuning,
        destination);
  }

  /** Druid's own rules for a name, which also keep it inside its folder in deep storage. */
  public static String datasource(SpecNode schema) {
    SpecNode node = schema.require("dataSource");
    String name = node.text();
    if (name.isBlank()
        || name.startsWith(".")
        || name.getBytes(UTF_8).length > 200
        || CharMatcher.anyOf("/\\").or(CharMatcher.javaIsoControl()).matchesAnyOf(name)) {
      throw node.refusal(
          "a name has 1 to 200 bytes, no slash or control character, and no dot at its start");
    }
    return name;
  }

  /** Refuses a name whose segments Druid could not take. The times of eternity are the longest. */
  public static void requireRoomInIds(SpecNode name, @Nullable Granularity segments) {
    int room = SegmentIds.roomForName(segments == null ? new Interval(0, 1) : segments.bucket(0));
    if (name.text().getBytes(UTF_8).length > room) {
      throw name.refusal(
          "a name has at most %d bytes at this segmentGranularity, since Druid's segment ids have at most %d"
              .formatted(room, SegmentIds.MAX_BYTES));
    }
  }

  private static Transforms transforms(SpecNode spec, @Nullable MorphlineSpec morphline) {
    Map<String, Expression> expressions = new LinkedHashMap<>();
    for (SpecNode transform : spec.get("transforms").elements()) {
      SpecNode type = transform.get("type");
      if (!type.text("expression").equals("expression")) {
        throw type.refusal("unknown transform \"" + type.text() + "\"; use expression");
      }
      SpecNode name = transform.require("name");
      Expression expression = transform.require("expression").expression();
      if (expressions.put(name.text(), expression) != null) {
        throw name.refusal("two transforms are named \"" + name.text() + "\"");
      }
    }
    SpecNode filter = spec.get("filter");
    return new Transforms(expressions, filter.isPresent() ? filter.filter() : null, morphline);
  }
}
