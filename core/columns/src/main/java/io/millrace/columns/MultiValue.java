package io.millrace.columns;

import static java.nio.charset.StandardCharsets.UTF_8;

import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.io.ByteArrayOutputStream;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A list of strings as one dictionary entry, built from bytes that UTF-8 never uses. */
public final class MultiValue {
  static final byte MARKER = (byte) 0xFF;
  private static final byte NULL_ELEMENT = (byte) 0xFE;

  private MultiValue() {}

  /** Each element is the marker and then its bytes. */
  public static byte[] encode(List<@Nullable String> elements) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    for (String element : elements) {
      out.write(MARKER);
      if (element == null) {
        out.write(NULL_ELEMENT);
      } else {
        out.writeBytes(element.getBytes(UTF_8));
      }
    }
    return out.toByteArray();
  }

  /** Adds an entry's elements to a dictionary, and their ids to a list. */
  public static void expand(
      byte[] bytes, int start, int length, TextDictionary dictionary, IntArrayList ids) {
    int end = start + length;
    for (int from = start + 1; from <= end; ) {
      int to = from;
      while (to < end && bytes[to] != MARKER) {
        to++;
      }
      boolean isNull = to > from && bytes[from] == NULL_ELEMENT;
      ids.add(isNull ? Texts.NULL : dictionary.intern(bytes, from, to - from));
      from = to + 1;
    }
  }

  /** Whether an element of an entry is null. */
  public static boolean hasNull(byte[] bytes, int start, int length) {
    return IntStream.range(start, start + length).anyMatch(at -> bytes[at] == NULL_ELEMENT);
  }

  static List<@Nullable Object> decode(byte[] bytes, int start, int length) {
    TextDictionary dictionary = new TextDictionary();
    IntArrayList ids = new IntArrayList();
    expand(bytes, start, length, dictionary, ids);
    return ids.intStream().mapToObj(dictionary.texts()::value).toList();
  }
}
