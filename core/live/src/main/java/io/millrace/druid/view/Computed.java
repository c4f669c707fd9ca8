package io.millrace.druid.view;

import java.util.Iterator;
import org.apache.druid.query.monomorphicprocessing.RuntimeShapeInspector;
import org.apache.druid.segment.data.Indexed;
import org.apache.druid.segment.data.IndexedIterable;
import org.jspecify.annotations.Nullable;

/** A list of Druid's, whose values are worked out as they are asked for. */
abstract class Computed<T> implements Indexed<T> {
  @Override
  public int indexOf(@Nullable T value) {
    throw new UnsupportedOperationException("only a dictionary can be searched");
  }

  @Override
  public final Iterator<T> iterator() {
    return IndexedIterable.create(this).iterator();
  }

  @Override
  public final void inspectRuntimeShape(RuntimeShapeInspector inspector) {}
}
