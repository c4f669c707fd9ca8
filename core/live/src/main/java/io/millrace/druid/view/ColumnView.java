package io.millrace.druid.view;

import java.nio.ByteBuffer;
import org.apache.druid.collections.bitmap.ImmutableBitmap;
import org.apache.druid.collections.bitmap.WrappedImmutableRoaringBitmap;
import org.apache.druid.segment.column.BaseColumnHolder;
import org.apache.druid.segment.column.ColumnCapabilities;
import org.apache.druid.segment.column.ValueTypes;
import org.apache.druid.segment.selector.settable.SettableColumnValueSelector;
import org.roaringbitmap.buffer.ImmutableRoaringBitmap;

/** One column of a {@link Part}. It describes itself at once, and is prepared when it is read. */
abstract sealed class ColumnView implements BaseColumnHolder
    permits NumberView, StringView, WrittenView {
  final Part part;
  final ColumnFacts facts;

  ColumnView(Part part, ColumnFacts facts) {
    this.part = part;
    this.facts = facts;
  }

  @Override
  public final ColumnCapabilities getCapabilities() {
    return facts.capabilities();
  }

  @Override
  public final int getLength() {
    return part.rows;
  }

  @Override
  public final SettableColumnValueSelector<?> makeNewSettableColumnValueSelector() {
    return ValueTypes.makeNewSettableColumnValueSelector(getCapabilities().getType());
  }

  static ImmutableBitmap bitmap(ByteBuffer serialized) {
    return new WrappedImmutableRoaringBitmap(new ImmutableRoaringBitmap(serialized));
  }
}
