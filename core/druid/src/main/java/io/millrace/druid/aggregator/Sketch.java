package io.millrace.druid.aggregator;

import io.millrace.columns.Aggregate;
import io.millrace.columns.Items;

/** Takes in the items of one row, and gives the bytes that Druid stores for them. */
abstract class Sketch {
  static Sketch of(Aggregate aggregate) {
    if (aggregate instanceof Aggregate.Hll hll) {
      return new DistinctSketches.Hll(hll);
    }
    if (aggregate instanceof Aggregate.Theta theta) {
      return new DistinctSketches.Theta(theta);
    }
    if (aggregate instanceof Aggregate.Quantiles quantiles) {
      return new QuantileSketches.Doubles(quantiles);
    }
    if (aggregate instanceof Aggregate.Histogram histogram) {
      return new QuantileSketches.Histogram(histogram);
    }
    return new DistinctSketches.HyperUnique();
  }

  final Sketch addAll(Items items) {
    while (items.next()) {
      if (items.kind() != Items.Kind.PARTIAL) {
        add(items);
      } else if (items.length() > 0) {
        merge(items.copy());
      }
    }
    return this;
  }

  /** The name under which Druid knows a column of these. */
  abstract String columnType();

  /** Takes in the current item, which is a value. */
  abstract void add(Items item);

  /** Takes in a serialized sketch. It may be a user's, so no length in it can be trusted. */
  abstract void merge(byte[] sketch);

  abstract byte[] toBytes();

  /** The estimate of a distinct count, or else how many values there were. */
  abstract Number summary();
}
