package io.millrace.druid.aggregator;

import io.millrace.columns.Aggregate;
import io.millrace.columns.Items;
import java.nio.ByteBuffer;
import org.apache.datasketches.quantiles.DoublesSketch;
import org.apache.datasketches.quantiles.DoublesUnion;
import org.apache.druid.query.aggregation.histogram.ApproximateHistogram;
import org.apache.druid.segment.data.SafeWritableMemory;

/** Sketches of distributions. Their values are all doubles. */
final class QuantileSketches {
  private QuantileSketches() {}

  static final class Doubles extends Sketch {
    private final DoublesUnion union;

    Doubles(Aggregate.Quantiles settings) {
      union = DoublesUnion.builder().setMaxK(settings.k()).build();
    }

    @Override
    String columnType() {
      return "quantilesDoublesSketch";
    }

    @Override
    void add(Items item) {
      union.update(item.doubleValue());
    }

    @Override
    void merge(byte[] sketch) {
      union.union(DoublesSketch.wrap(SafeWritableMemory.wrap(sketch)));
    }

    @Override
    byte[] toBytes() {
      return union.isEmpty() ? new byte[0] : union.getResultAndReset().toByteArray(true);
    }

    @Override
    Number summary() {
      return union.getResult().getN();
    }
  }

  static final class Histogram extends Sketch {
    /** The most bins that the compact form can state. The others start with their count of bins. */
    private static final int MAX_BINS = Short.MAX_VALUE;

    private final ApproximateHistogram histogram;

    Histogram(Aggregate.Histogram settings) {
      histogram =
          new ApproximateHistogram(settings.resolution(), settings.lower(), settings.upper());
    }

    @Override
    String columnType() {
      return "approximateHistogram";
    }

    @Override
    void add(Items item) {
      histogram.offer((float) item.doubleValue());
    }

    @Override
    void merge(byte[] sketch) {
      // An empty histogram is shorter than the size that others start with.
      if (sketch.length >= Integer.BYTES && ByteBuffer.wrap(sketch).getInt() > MAX_BINS) {
        throw new IllegalArgumentException("too many bins");
      }
      histogram.foldFast(ApproximateHistogram.fromBytes(sketch));
    }

    @Override
    byte[] toBytes() {
      return histogram.toBytes();
    }

    @Override
    Number summary() {
      return histogram.count();
    }
  }
}
