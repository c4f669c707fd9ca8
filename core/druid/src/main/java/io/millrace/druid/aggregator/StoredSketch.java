package io.millrace.druid.aggregator;

import io.millrace.columns.Aggregate;
import org.jspecify.annotations.Nullable;

/** A sketch as a segment holds it. The {@code kind} is the largest of its family. */
public record StoredSketch(Aggregate kind, byte[] bytes) {
  /** As in Druid, an HLL sketch of nothing is null, and any other is zero. */
  public @Nullable Number summary() {
    Sketch sketch = Sketch.of(kind);
    if (bytes.length > 0) {
      sketch.merge(bytes);
    }
    return bytes.length == 0 && kind instanceof Aggregate.Hll ? null : sketch.summary();
  }
}
