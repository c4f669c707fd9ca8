package io.millrace.druid.view;

import com.google.common.base.Suppliers;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.druid.collections.bitmap.BitmapFactory;
import org.apache.druid.collections.bitmap.ImmutableBitmap;
import org.apache.druid.collections.bitmap.RoaringBitmapFactory;
import org.apache.druid.segment.column.ColumnIndexSupplier;
import org.apache.druid.segment.column.StringEncodingStrategies;
import org.apache.druid.segment.data.Indexed;
import org.apache.druid.segment.index.BitmapColumnIndex;
import org.apache.druid.segment.index.IndexedStringDictionaryEncodedStringValueIndex;
import org.apache.druid.segment.index.IndexedStringDruidPredicateIndexes;
import org.apache.druid.segment.index.IndexedUtf8LexicographicalRangeIndexes;
import org.apache.druid.segment.index.IndexedUtf8ValueIndexes;
import org.apache.druid.segment.index.SimpleImmutableBitmapIndex;
import org.apache.druid.segment.index.semantic.NullValueIndex;
import org.jspecify.annotations.Nullable;

/** The bitmaps of a string column, which are made when a filter or search first needs one. */
final class StringIndexes implements ColumnIndexSupplier {
  private static final BitmapFactory FACTORY = RoaringBitmapFactory.INSTANCE;

  private final SortedStrings dictionary;
  private final Indexed<ImmutableBitmap> bitmaps;

  StringIndexes(SortedStrings dictionary, Supplier<PackedBytes> serialized) {
    this.dictionary = dictionary;
    Supplier<PackedBytes> once = Suppliers.memoize(serialized::get);
    bitmaps =
        new Computed<>() {
          @Override
          public int size() {
            return dictionary.size();
          }

          @Override
          public ImmutableBitmap get(int id) {
            return ColumnView.bitmap(once.get().get(id));
          }
        };
  }

  @Override
  public <T> @Nullable T as(Class<T> wanted) {
    Indexed<String> strings = new StringEncodingStrategies.Utf8ToStringIndexed(dictionary);
    return Stream.of(
            (NullValueIndex) this::nulls,
            new IndexedUtf8ValueIndexes<>(FACTORY, dictionary, bitmaps),
            new IndexedStringDruidPredicateIndexes<>(FACTORY, strings, bitmaps),
            new IndexedUtf8LexicographicalRangeIndexes<>(
                FACTORY, dictionary, bitmaps, dictionary.hasNull()),
            new IndexedStringDictionaryEncodedStringValueIndex<>(FACTORY, strings, bitmaps))
        .filter(wanted::isInstance)
        .map(wanted::cast)
        .findFirst()
        .orElse(null);
  }

  private BitmapColumnIndex nulls() {
    return new SimpleImmutableBitmapIndex(
        dictionary.hasNull() ? bitmaps.get(0) : FACTORY.makeEmptyImmutableBitmap());
  }
}
