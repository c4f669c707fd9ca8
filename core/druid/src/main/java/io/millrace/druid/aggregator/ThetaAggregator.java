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
import java.util.Objects;
import org.apache.datasketches.theta.CompactSketch;
import org.apache.datasketches.theta.SetOperation;
import org.apache.datasketches.theta.Sketches;
import org.apache.datasketches.theta.Union;
import org.apache.druid.segment.data.SafeWritableMemory;

/** DataSketches' theta sketch. It hashes a value as Druid does. */
public final class ThetaAggregator extends SketchAggregator {
  public ThetaAggregator() {
    super(List.of("thetaSketch"), new Theta(1 << 26), "thetaSketchBuild", "thetaSketchMerge");
  }

  @Override
  public Reading read(AggregatorSpec spec) {
    return reading(
        spec,
        new Theta(spec.powerOfTwo("size", 1 << 14, 16, 1 << 26)),
        spec.flag("isInputThetaSketch", false) ? Input.SKETCHES : Input.VALUES);
  }

  @JsonTypeName("Theta")
  record Theta(int size) implements SketchSettings {
    @Override
    public ObjectNode combining() {
      return Aggregate.typed("thetaSketch").put("size", size);
    }

    @Override
    public String columnType() {
      return "thetaSketch";
    }

    @Override
    public Sketch newSketch() {
      return new State(SetOperation.builder().setNominalEntries(size).buildUnion());
    }
  }

  private record State(Union union) implements Sketch {
    @Override
    public void add(Items item) {
      switch (item.kind()) {
        case LONG -> union.update(item.longAt(0));
        case DOUBLE -> union.update(item.doubleValue());
        default -> union.update(item.copy());
      }
    }

    @Override
    public void merge(byte[] sketch) {
      var wrapped = Sketches.wrapSketch(SafeWritableMemory.wrap(sketch));
      Objects.checkIndex(wrapped.getRetainedEntries(), sketch.length);
      union.union(wrapped);
    }

    @Override
    public byte[] toBytes() {
      CompactSketch result = union.getResult();
      return result.isEmpty() ? new byte[0] : result.toByteArray();
    }

    @Override
    public Number summary() {
      return union.getResult().getEstimate();
    }
  }
}
