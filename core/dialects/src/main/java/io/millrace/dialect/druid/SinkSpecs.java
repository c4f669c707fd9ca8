package io.millrace.dialect.druid;

import io.millrace.columns.Dimension;
import io.millrace.columns.ValueType;
import io.millrace.pipeline.Columns;
import io.millrace.pipeline.MorphlineSpec;
import io.millrace.pipeline.Sink;
import io.millrace.spec.SinkType;
import io.millrace.spec.SpecNode;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads {@code ioConfig.sink}, and the {@code dataSchema} of a pipeline that has one. */
public final class SinkSpecs {

  private SinkSpecs() {}

  /** Null if there is none. */
  public static @Nullable Sink read(SpecNode sink, @Nullable MorphlineSpec morphline) {
    boolean loadsSolr = morphline != null && morphline.loadsSolr();
    // A morphline with no commands has not been read yet, or has a fault that compiling names.
    sink.context().morphlineMayLoad =
        loadsSolr || (morphline != null && morphline.commands().isEmpty());
    Sink read =
        sink.isPresent() ? sink.require("type").extension(SinkType.class, "sink").read(sink) : null;
    if (loadsSolr && !sink.get("type").text("").equals("solr")) {
      throw sink.refusal("the morphline has loadSolr, so this must be {\"type\": \"solr\"}");
    }
    return read;
  }

  /** The listed dimensions choose the fields. With none, a row has them all. */
  public static Columns columns(SpecNode schema) {
    for (String key : List.of("timestampSpec", "metricsSpec", "granularitySpec")) {
      if (schema.get(key).isPresent()) {
        schema.get(key).warn("has no effect: rows go to the sink as they are");
      }
    }
    SpecNode spec = schema.get("dimensionsSpec");
    List<Columns.DimensionRule> fields =
        spec.get("dimensions").elements().stream()
            .map(each -> each.isObject() ? each.require("name").text() : each.text())
            .distinct()
            .map(
                name ->
                    new Columns.DimensionRule(
                        new Dimension(name, ValueType.NESTED, false),
                        Columns.ListHandling.ARRAY,
                        List.of()))
            .toList();
    Set<String> excluded = Set.copyOf(spec.get("dimensionExclusions").texts());
    return new Columns(
        fields, fields.isEmpty() ? new Columns.Discovery(excluded, true) : null, List.of(), false);
  }
}
