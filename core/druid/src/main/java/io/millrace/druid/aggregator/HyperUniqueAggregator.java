package io.millrace.druid.aggregator;

import com.fasterxml.jackson.annotation.JsonTypeName;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.hash.Hashing;
import io.millrace.columns.Aggregate;
import io.millrace.columns.Aggregated;
import io.millrace.columns.AggregatorSpec;
import io.millrace.columns.Items;
import io.millrace.sketch.Sketch;
import io.millrace.sketch.SketchAggregator;
import io.millrace.sketch.SketchSettings;
import java.nio.ByteBuffer;
import java.util.List;
import org.apache.druid.hll.HyperLogLogCollector;

/** Druid's own distinct count. */
public final class HyperUniqueAggregator extends SketchAggregator {
  public HyperUniqueAggregator() {
    super(List.of("hyperUnique"), new HyperUnique());
  }

  @Override
  public Reading read(AggregatorSpec spec) {
    return reading(
        spec,
        new HyperUnique(),
        spec.flag("isInputHyperUnique", false) ? Input.SKETCHES : Input.TEXTS);
  }

  @Override
  public Aggregated stored(Object value) {
    return new Aggregated.Sketch(((HyperLogLogCollector) value).toByteArray());
  }

  @Override
  public Object shown(Object value) {
    return ((HyperLogLogCollector) value).estimateCardinality();
  }

  @JsonTypeName("HyperUnique")
  record HyperUnique() implements SketchSettings {
    @Override
    public ObjectNode combining() {
      return Aggregate.typed("hyperUnique");
    }

    @Override
    public String columnType() {
      return "hyperUnique";
    }

    @Override
    public Sketch newSketch() {
      return new State(HyperLogLogCollector.makeLatestCollector());
    }
  }

  private record State(HyperLogLogCollector collector) implements Sketch {
    @Override
    public void add(Items item) {
      collector.add(
          Hashing.murmur3_128().hashBytes(item.array(), item.start(), item.length()).asBytes());
    }

    @Override
    public void merge(byte[] sketch) {
      collector.fold(ByteBuffer.wrap(sketch));
    }

    @Override
    public byte[] toBytes() {
      return collector.toByteArray();
    }

    @Override
    public Number summary() {
      return collector.estimateCardinality();
    }
  }
}
