package io.millrace.sketch;

import io.millrace.columns.Items;
import org.jspecify.annotations.Nullable;

/** Takes in the values of one row, and gives the bytes that a segment stores for them. */
public interface Sketch {
  /** Takes in the current item, which is a value. */
  void add(Items item);

  /**
   * Takes in a serialized sketch, and throws if it is none. It may be a user's, so no length in it
   * can be trusted.
   */
  void merge(byte[] sketch);

  /** No bytes may stand for a sketch of nothing. Nothing is asked of the sketch after this. */
  byte[] toBytes();

  /** What a query shows, such as the estimate of a distinct count. */
  @Nullable Number summary();
}
