package io.millrace.columns;

import java.util.Arrays;
import java.util.BitSet;

/**
 * Strings, as a dictionary and one id for each row.
 *
 * <p>A multi-value row is a single dictionary entry (see {@link MultiValue}), so nothing that
 * groups, sorts or moves rows needs to know about lists.
 */
public record TextColumn(Texts texts, int[] ids) implements Column {
  public static TextColumn allNull(int rows) {
    return new TextColumn(new TextDictionary().texts(), new int[rows]);
  }

  /** Drops the entries that the selected rows do not use, and keeps the order of the others. */
  @Override
  public TextColumn select(int[] rows) {
    int[] selected = new int[rows.length];
    BitSet used = new BitSet(texts.size());
    used.set(Texts.NULL);
    for (int i = 0; i < rows.length; i++) {
      selected[i] = ids[rows[i]];
      if (!used.get(selected[i])) {
        used.set(selected[i]);
      }
    }
    if (used.cardinality() == texts.size()) {
      return new TextColumn(texts, selected);
    }
    // An entry's new id is the number of used entries before it.
    long[] words = used.toLongArray();
    int[] usedBefore = new int[words.length];
    for (int word = 1; word < words.length; word++) {
      usedBefore[word] = usedBefore[word - 1] + Long.bitCount(words[word - 1]);
    }
    for (int i = 0; i < selected.length; i++) {
      int word = selected[i] / Long.SIZE;
      selected[i] = usedBefore[word] + Long.bitCount(words[word] & ((1L << selected[i]) - 1));
    }
    return new TextColumn(texts.select(used.stream().toArray()), selected);
  }

  /** The same values, with ids that rise in the order of Druid's dictionaries. */
  public TextColumn sorted() {
    int[] order = TextSort.order(texts);
    int[] ranks = new int[order.length];
    for (int rank = 0; rank < order.length; rank++) {
      ranks[order[rank]] = rank;
    }
    int[] ranked = new int[ids.length];
    for (int row = 0; row < ids.length; row++) {
      ranked[row] = ranks[ids[row]];
    }
    return new TextColumn(texts.select(order), ranked);
  }

  @Override
  public long footprint() {
    return texts.bytes().length + (long) Integer.BYTES * (ids.length + 2L * texts.size());
  }

  /** Collects values by row number. Rows that are never set are null. */
  public static final class Builder {
    private final TextDictionary dictionary = new TextDictionary();
    private int[] ids;

    public Builder(int expectedRows) {
      ids = new int[expectedRows];
    }

    /** Returns how many bytes the dictionary grew by. */
    public int set(int row, byte[] utf8, int start, int length) {
      int before = dictionary.byteCount();
      setId(row, dictionary.intern(utf8, start, length));
      return dictionary.byteCount() - before;
    }

    public void setNull(int row) {
      setId(row, Texts.NULL);
    }

    private void setId(int row, int id) {
      if (row >= ids.length) {
        ids = Arrays.copyOf(ids, 2 * row + 1);
      }
      ids[row] = id;
    }

    public TextColumn build(int rows) {
      return new TextColumn(dictionary.texts(), Arrays.copyOf(ids, rows));
    }
  }
}
