package io.millrace.druid.aggregator;

import io.millrace.columns.Aggregate;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.stream.Stream;
import org.apache.druid.segment.data.ObjectStrategy;
import org.apache.druid.segment.serde.ComplexMetricExtractor;
import org.apache.druid.segment.serde.ComplexMetricSerde;
import org.apache.druid.segment.serde.ComplexMetrics;
import org.jspecify.annotations.Nullable;

/** Lets Druid's reader open the columns that its extensions define. */
public final class SketchSerde extends ComplexMetricSerde {
  private final Aggregate kind;

  private SketchSerde(Aggregate kind) {
    this.kind = kind;
  }

  public static void register() {
    register(
        new Aggregate.Hll(21, "HLL_8", false), "HLLSketch", "HLLSketchBuild", "HLLSketchMerge");
    register(new Aggregate.Theta(1 << 26), "thetaSketch", "thetaSketchBuild", "thetaSketchMerge");
    register(new Aggregate.Quantiles(1 << 15), "quantilesDoublesSketch");
    register(
        new Aggregate.Histogram(50, 7, Float.NEGATIVE_INFINITY, Float.POSITIVE_INFINITY),
        "approximateHistogram");
  }

  private static void register(Aggregate kind, String... columnTypes) {
    Stream.of(columnTypes)
        .forEach(type -> ComplexMetrics.registerSerde(type, new SketchSerde(kind)));
  }

  @Override
  public String getTypeName() {
    return Sketch.of(kind).columnType();
  }

  @Override
  public ComplexMetricExtractor<?> getExtractor() {
    throw new UnsupportedOperationException("Millrace makes its sketches itself");
  }

  @Override
  @SuppressWarnings("deprecation") // It is abstract, and the reader calls it.
  public ObjectStrategy<StoredSketch> getObjectStrategy() {
    return new Strategy(kind);
  }

  private record Strategy(Aggregate kind) implements ObjectStrategy<StoredSketch> {
    @Override
    public Class<StoredSketch> getClazz() {
      return StoredSketch.class;
    }

    @Override
    public StoredSketch fromByteBuffer(ByteBuffer buffer, int length) {
      byte[] bytes = new byte[length];
      buffer.get(buffer.position(), bytes);
      return new StoredSketch(kind, bytes);
    }

    @Override
    public byte[] toBytes(@Nullable StoredSketch sketch) {
      return sketch == null ? new byte[0] : sketch.bytes();
    }

    @Override
    public int compare(StoredSketch left, StoredSketch right) {
      return Arrays.compare(left.bytes(), right.bytes());
    }
  }
}
