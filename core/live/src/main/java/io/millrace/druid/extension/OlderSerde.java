package io.millrace.druid.extension;

import org.apache.druid.segment.data.ObjectStrategy;
import org.apache.druid.segment.serde.ComplexMetricExtractor;
import org.apache.druid.segment.serde.ComplexMetricSerde;
import org.apache.druid.segment.serde.ComplexMetrics;

/** An older extension's values, in columns that today's library opens. The bytes are the same. */
final class OlderSerde extends ComplexMetricSerde {
  private final ComplexMetricSerde older;

  private OlderSerde(ComplexMetricSerde older) {
    this.older = older;
  }

  static void register(ComplexMetricSerde older) {
    ComplexMetrics.registerSerde(older.getTypeName(), new OlderSerde(older));
  }

  @Override
  public String getTypeName() {
    return older.getTypeName();
  }

  @Override
  public ComplexMetricExtractor<?> getExtractor() {
    return older.getExtractor();
  }

  @Override
  @SuppressWarnings("deprecation") // It is abstract, and the reader calls it.
  public ObjectStrategy<?> getObjectStrategy() {
    return older.getObjectStrategy();
  }
}
