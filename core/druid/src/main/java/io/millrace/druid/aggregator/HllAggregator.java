package io.millrace.druid.aggregator;

import com.fasterxml.jackson.annotation.JsonTypeName;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.columns.Aggregate;
import io.millrace.columns.Aggregated;
import io.millrace.columns.AggregatorSpec;
import io.millrace.columns.Items;
import io.millrace.sketch.Sketch;
import io.millrace.sketch.SketchAggregator;
import io.millrace.sketch.SketchSettings;
import java.util.List;
import org.apache.datasketches.hll.HllSketch;
import org.apache.datasketches.hll.TgtHllType;
import org.apache.datasketches.hll.Union;
import org.apache.druid.segment.data.SafeWritableMemory;
import org.jspecify.annotations.Nullable;

/** DataSketches' HLL. It hashes a value as Druid does, so that it merges with Druid's. */
public final class HllAggregator extends SketchAggregator {
  public HllAggregator() {
    super(
        List.of("HLLSketchBuild", "HLLSketchMerge", "HLLSketch"),
        new Hll(21, "HLL_8", false),
        "HLLSketchBuild",
        "HLLSketchMerge");
  }

  @Override
  public Reading read(AggregatorSpec spec) {
    Hll settings =
        new Hll(
            spec.number("lgK", 12, 4, 21),
            spec.oneOf("tgtHllType", "HLL_4", "HLL_6", "HLL_8"),
            spec.oneOf("stringEncoding", "utf16le", "utf8").equals("utf8"));
    return reading(spec, settings, spec.type().equals(type()) ? Input.VALUES : Input.SKETCHES);
  }

  /** As in Druid, this sketch of nothing is null, where any other is zero. */
  @Override
  public @Nullable Object shown(Object value) {
    return ((Aggregated.Sketch) value).bytes().length == 0 ? null : super.shown(value);
  }

  /** Text is hashed as UTF-16 unless {@code utf8} is set. */
  @JsonTypeName("Hll")
  record Hll(int lgK, String target, boolean utf8) implements SketchSettings {
    @Override
    public ObjectNode combining() {
      ObjectNode json = Aggregate.typed("HLLSketchMerge").put("lgK", lgK).put("tgtHllType", target);
      return utf8 ? json.put("stringEncoding", "utf8") : json;
    }

    @Override
    public String columnType() {
      return "HLLSketch";
    }

    @Override
    public Sketch newSketch() {
      return new State(this, new Union(lgK));
    }
  }

  private record State(Hll settings, Union union) implements Sketch {
    @Override
    public void add(Items item) {
      if (item.kind() == Items.Kind.LONG) {
        union.update(item.longAt(0));
      } else if (item.kind() == Items.Kind.DOUBLE) {
        union.update(item.doubleValue());
      } else if (settings.utf8) {
        union.update(item.copy());
      } else {
        union.update(item.text().toCharArray());
      }
    }

    @Override
    public void merge(byte[] sketch) {
      union.update(HllSketch.wrap(SafeWritableMemory.wrap(sketch)));
    }

    @Override
    public byte[] toBytes() {
      return union.isEmpty()
          ? new byte[0]
          : union.getResult(TgtHllType.valueOf(settings.target)).toCompactByteArray();
    }

    @Override
    public Number summary() {
      return union.getEstimate();
    }
  }
}
