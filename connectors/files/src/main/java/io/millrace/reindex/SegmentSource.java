package io.millrace.reindex;

import io.millrace.columns.Interval;
import io.millrace.druid.expression.Filter;
import io.millrace.druid.time.Times;
import io.millrace.pipeline.Pipeline;
import io.millrace.pipeline.Source;
import io.millrace.source.BatchInput;
import io.millrace.source.BatchSource;
import io.millrace.source.ConnectorContext;
import io.millrace.spec.SourceType;
import io.millrace.spec.SpecNode;
import org.jspecify.annotations.Nullable;

/** The visible rows of a datasource that pass the filter. */
public record SegmentSource(String datasource, Interval interval, @Nullable Filter filter)
    implements BatchSource {
  @Override
  public Content content() {
    return Content.ROWS;
  }

  @Override
  public BatchInput open(Pipeline pipeline, ConnectorContext context) {
    return new SegmentInput(pipeline, this, context.storage().get());
  }

  /** Reads its part of a spec. */
  public static final class Type implements SourceType {
    @Override
    public String type() {
      return "druid";
    }

    @Override
    public Source read(SpecNode source) {
      source.refuseIfSet("segments", "is not supported; give an interval");
      source.accept("dimensions", "metrics");
      SpecNode filter = source.get("filter");
      return new SegmentSource(
          source.require("dataSource").text(),
          source.require("interval").parse(Times::interval),
          filter.isPresent() ? filter.filter() : null);
    }
  }
}
