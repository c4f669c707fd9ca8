package io.millrace.druid.aggregator;

import com.fasterxml.jackson.annotation.JsonTypeName;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.columns.Aggregate;
import io.millrace.columns.AggregatorSpec;
import io.millrace.columns.Items;
import io.millrace.sketch.Sketch;
import io.millrace.sketch.SketchAggregator;
import io.millrace.sketch.SketchSettings;
import java.util.List;
import org.apache.datasketches.quantiles.DoublesSketch;
import org.apache.datasketches.quantiles.DoublesUnion;
import org.apache.druid.segment.data.SafeWritableMemory;

/** DataSketches' quantiles of doubles. */
public final class QuantilesAggregator extends SketchAggregator {
  public QuantilesAggregator() {
    super(List.of("quantilesDoublesSketch", "quantilesDoublesSketchMerge"), new Quantiles(1 << 15));
  }

  @Override
  public Reading read(AggregatorSpec spec) {
    return reading(spec, new Quantiles(spec.powerOfTwo("k", 128, 2, 1 << 15)), Input.NUMBER);
  }

  @JsonTypeName("Quantiles")
  record Quantiles(int k) implements SketchSettings {
    @Override
    public ObjectNode combining() {
      return Aggregate.typed("quantilesDoublesSketchMerge").put("k", k);
    }

    @Override
    public String columnType() {
      return "quantilesDoublesSketch";
    }

    @Override
    public Sketch newSketch() {
      return new State(DoublesUnion.builder().setMaxK(k).build());
    }
  }

  private record State(DoublesUnion union) implements Sketch {
    @Override
    public void add(Items item) {
      union.update(item.doubleValue());
    }

    @Override
    public void merge(byte[] sketch) {
      union.union(DoublesSketch.wrap(SafeWritableMemory.wrap(sketch)));
    }

    @Override
    public byte[] toBytes() {
      return union.isEmpty() ? new byte[0] : union.getResultAndReset().toByteArray(true);
    }

    @Override
    public Number summary() {
      return union.getResult().getN();
    }
  }
}
