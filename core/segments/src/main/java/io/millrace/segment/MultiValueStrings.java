package io.millrace.segment;

import io.millrace.columns.MultiValue;
import io.millrace.columns.TextColumn;
import io.millrace.columns.TextDictionary;
import io.millrace.columns.Texts;
import io.millrace.columns.TooLargeException;
import it.unimi.dsi.fastutil.ints.IntArrayList;

/**
 * The strings of a multi-value column, laid end to end. A null row has one null.
 *
 * @param offsets row {@code r} has the values from {@code offsets[r]} to {@code offsets[r + 1]}
 */
public record MultiValueStrings(TextColumn values, int[] offsets) {
  /** An element is held several times over, as an int, while its column is written. */
  private static final long MAX_COUNT = Math.min(1 << 27, Runtime.getRuntime().maxMemory() / 64);

  public static MultiValueStrings of(TextColumn column) {
    Texts texts = column.texts();
    TextDictionary elements = new TextDictionary();
    IntArrayList ids = new IntArrayList();
    int[] offsets = new int[column.ids().length + 1];
    for (int row = 0; row < column.ids().length; row++) {
      int id = column.ids()[row];
      int start = texts.starts()[id];
      if (texts.isMultiValue(id)) {
        MultiValue.expand(texts.bytes(), start, texts.lengths()[id], elements, ids);
      } else {
        ids.add(id == Texts.NULL ? id : elements.intern(texts.bytes(), start, texts.lengths()[id]));
      }
      offsets[row + 1] = ids.size();
      if (ids.size() > MAX_COUNT) {
        throw new TooLargeException("the elements of a multi-value column");
      }
    }
    return new MultiValueStrings(new TextColumn(elements.texts(), ids.toIntArray()), offsets);
  }
}
