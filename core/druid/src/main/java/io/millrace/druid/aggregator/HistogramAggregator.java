package io.millrace.druid.aggregator;

import com.fasterxml.jackson.annotation.JsonTypeName;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.columns.Aggregate;
import io.millrace.columns.AggregatorSpec;
import io.millrace.columns.Items;
import io.millrace.sketch.Sketch;
import io.millrace.sketch.SketchAggregator;
import io.millrace.sketch.SketchSettings;
import java.nio.ByteBuffer;
import java.util.List;
import org.apache.druid.query.aggregation.histogram.ApproximateHistogram;

/** Druid's approximate histogram. */
public final class HistogramAggregator extends SketchAggregator {
  /** The most bins that the compact form can state. The others start with their count of bins. */
  private static final int MAX_BINS = Short.MAX_VALUE;

  public HistogramAggregator() {
    super(
        List.of("approxHistogram", "approxHistogramFold"),
        new Histogram(50, 7, Float.NEGATIVE_INFINITY, Float.POSITIVE_INFINITY));
  }

  @Override
  public Reading read(AggregatorSpec spec) {
    Histogram settings =
        new Histogram(
            spec.number("resolution", 50, 1, MAX_BINS),
            spec.number("numBuckets", 7, 1, MAX_BINS),
            spec.has("lowerLimit")
                ? spec.parse("lowerLimit", Float::valueOf)
                : Float.NEGATIVE_INFINITY,
            spec.has("upperLimit")
                ? spec.parse("upperLimit", Float::valueOf)
                : Float.POSITIVE_INFINITY);
    return reading(spec, settings, Input.NUMBER);
  }

  @JsonTypeName("Histogram")
  record Histogram(int resolution, int buckets, float lower, float upper)
      implements SketchSettings {
    @Override
    public ObjectNode combining() {
      return Aggregate.typed("approxHistogramFold")
          .put("resolution", resolution)
          .put("numBuckets", buckets)
          .put("lowerLimit", lower)
          .put("upperLimit", upper);
    }

    @Override
    public String columnType() {
      return "approximateHistogram";
    }

    @Override
    public Sketch newSketch() {
      return new State(new ApproximateHistogram(resolution, lower, upper));
    }
  }

  private record State(ApproximateHistogram histogram) implements Sketch {
    @Override
    public void add(Items item) {
      histogram.offer((float) item.doubleValue());
    }

    @Override
    public void merge(byte[] sketch) {
      // An empty histogram is shorter than the size that others start with.
      if (sketch.length >= Integer.BYTES && ByteBuffer.wrap(sketch).getInt() > MAX_BINS) {
        throw new IllegalArgumentException("too many bins");
      }
      histogram.foldFast(ApproximateHistogram.fromBytes(sketch));
    }

    @Override
    public byte[] toBytes() {
      return histogram.toBytes();
    }

    @Override
    public Number summary() {
      return histogram.count();
    }
  }
}
