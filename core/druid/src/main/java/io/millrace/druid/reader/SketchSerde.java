package io.millrace.druid.reader;

import io.millrace.columns.Aggregated;
import io.millrace.columns.Aggregators;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.apache.druid.segment.data.ObjectStrategy;
import org.apache.druid.segment.serde.ComplexMetricExtractor;
import org.apache.druid.segment.serde.ComplexMetricSerde;
import org.apache.druid.segment.serde.ComplexMetrics;
import org.jspecify.annotations.Nullable;

/** Lets Druid's reader open the columns that its extensions define, and gives their bytes. */
final class SketchSerde extends ComplexMetricSerde {
  private final String columnType;

  private SketchSerde(String columnType) {
    this.columnType = columnType;
  }

  /** For the columns of every aggregator, other than those that Druid's library reads itself. */
  static synchronized void register() {
    Aggregators.all()
        .flatMap(each -> each.columnTypes().keySet().stream())
        .filter(type -> ComplexMetrics.getSerdeForType(type) == null)
        .forEach(type -> ComplexMetrics.registerSerde(type, new SketchSerde(type)));
  }

  @Override
  public String getTypeName() {
    return columnType;
  }

  @Override
  public ComplexMetricExtractor<?> getExtractor() {
    throw new UnsupportedOperationException("Millrace makes its sketches itself");
  }

  @Override
  @SuppressWarnings("deprecation") // It is abstract, and the reader calls it.
  public ObjectStrategy<Aggregated.Sketch> getObjectStrategy() {
    return new Strategy();
  }

  private static final class Strategy implements ObjectStrategy<Aggregated.Sketch> {
    @Override
    public Class<Aggregated.Sketch> getClazz() {
      return Aggregated.Sketch.class;
    }

    @Override
    public Aggregated.Sketch fromByteBuffer(ByteBuffer buffer, int length) {
      byte[] bytes = new byte[length];
      buffer.get(buffer.position(), bytes);
      return new Aggregated.Sketch(bytes);
    }

    @Override
    public byte[] toBytes(Aggregated.@Nullable Sketch sketch) {
      return sketch == null ? new byte[0] : sketch.bytes();
    }

    @Override
    public int compare(Aggregated.Sketch left, Aggregated.Sketch right) {
      return Arrays.compare(left.bytes(), right.bytes());
    }
  }
}
