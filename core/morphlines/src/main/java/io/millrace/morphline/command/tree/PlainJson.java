package io.millrace.morphline.command.tree;

import com.fasterxml.jackson.core.io.NumberInput;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.DoubleNode;
import com.fasterxml.jackson.databind.node.IntNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.LongNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/**
 * The fast path for a message that is one JSON object. Jackson spends more on setting up a parser
 * and tracking positions than such a message takes to read. Anything doubtful is left to Jackson,
 * which gives the same tree or words the error. Not thread-safe.
 */
final class PlainJson {
  private static final int MAX_BYTES = 1 << 15;
  private static final int MAX_DEPTH = 64;
  private static final int MAX_LONG_DIGITS = 19;
  private static final int MAX_NUMBER_BYTES = 100;
  private static final int NAME_SLOT_BITS = 9;
  private static final int[] LEAST_CODE_POINT = {0, 0x80, 0x800, 0x10000};
  private static final long ONES = 0x0101010101010101L;
  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  /** Names recur from message to message. Each slot has a name's bytes, as two longs. */
  private final long[] nameBytes = new long[2 << NAME_SLOT_BITS];

  private final String[] names = new String[1 << NAME_SLOT_BITS];
  private byte[] text = {};
  private int at;
  private char[] characters = {};

  /** Here and below, null means that the text is not for the fast path. */
  @Nullable JsonNode read(byte[] message) {
    text = message;
    at = 0;
    JsonNode root = message.length <= MAX_BYTES && peek() == '{' ? object(0) : null;
    return peek() == 0 && at == message.length ? root : null;
  }

  private @Nullable JsonNode value(int depth) {
    return switch (peek()) {
      case '"' -> TextNode.valueOf(string());
      case '{' -> depth < MAX_DEPTH ? object(depth + 1) : null;
      case '[' -> depth < MAX_DEPTH ? array(depth + 1) : null;
      case 't' -> word("true", BooleanNode.TRUE);
      case 'f' -> word("false", BooleanNode.FALSE);
      case 'n' -> word("null", NullNode.instance);
      default -> number();
    };
  }

  private @Nullable JsonNode object(int depth) {
    at++;
    if (take('}')) {
      return new ObjectNode(JsonNodeFactory.instance);
    }
    Object[] pairs = new Object[8];
    int size = 0;
    do {
      String name = peek() == '"' ? name() : null;
      JsonNode member = name != null && take(':') ? value(depth) : null;
      if (name == null || member == null) {
        return null;
      }
      if (size == pairs.length) {
        pairs = Arrays.copyOf(pairs, size * 3);
      }
      pairs[size++] = name;
      pairs[size++] = member;
    } while (take(','));
    return take('}') ? new ObjectNode(JsonNodeFactory.instance, new Members(pairs, size)) : null;
  }

  private @Nullable JsonNode array(int depth) {
    at++;
    ArrayNode array = new ArrayNode(JsonNodeFactory.instance, 4);
    if (take(']')) {
      return array;
    }
    do {
      JsonNode element = value(depth);
      if (element == null) {
        return null;
      }
      array.add(element);
    } while (take(','));
    return take(']') ? array : null;
  }

  private @Nullable String name() {
    int start = at + 1;
    int end = endOfAscii(start);
    if (byteAt(end) != '"') {
      // Jackson has rules of its own for surrogates in names.
      String name = string();
      return name == null || name.chars().anyMatch(c -> Character.isSurrogate((char) c))
          ? null
          : name;
    }
    at = end + 1;
    int length = end - start;
    if (length == 0 || length > 2 * Long.BYTES || start + 2 * Long.BYTES > text.length) {
      return ascii(start, end);
    }
    long head =
        eightBytes(start) & (-1L >>> (Long.SIZE - Byte.SIZE * Math.min(length, Long.BYTES)));
    long tail =
        length <= Long.BYTES
            ? 0
            : eightBytes(start + Long.BYTES) & (-1L >>> (2 * Long.SIZE - Byte.SIZE * length));
    int slot = (int) (((head + 31 * tail) * 0x9E3779B97F4A7C15L) >>> (Long.SIZE - NAME_SLOT_BITS));
    if (nameBytes[2 * slot] != head || nameBytes[2 * slot + 1] != tail) {
      nameBytes[2 * slot] = head;
      nameBytes[2 * slot + 1] = tail;
      names[slot] = ascii(start, end);
    }
    return names[slot];
  }

  private @Nullable String string() {
    int start = at + 1;
    int end = endOfAscii(start);
    if (byteAt(end) == '"') {
      at = end + 1;
      return ascii(start, end);
    }
    return decodeString(start);
  }

  /** For a string with escapes, or with characters beyond ASCII. */
  private @Nullable String decodeString(int start) {
    if (characters.length < text.length) {
      characters = new char[text.length];
    }
    char[] decoded = characters;
    int length = 0;
    int index = start;
    for (byte next = byteAt(index); next != '"'; next = byteAt(index)) {
      if (next >= ' ' && next != '\\') {
        decoded[length++] = (char) next;
        index++;
      } else {
        at = index;
        int codePoint = next == '\\' ? escape() : utf8(next & 0xFF);
        if (codePoint < 0) {
          return null;
        }
        length += Character.toChars(codePoint, decoded, length);
        index = at;
      }
    }
    at = index + 1;
    return new String(decoded, 0, length);
  }

  /** Negative for an escape that JSON lacks. */
  private int escape() {
    byte kind = byteAt(at + 1);
    at += 2;
    if (kind != 'u') {
      int simple = "\"\\/bfnrt".indexOf(kind);
      return simple < 0 ? -1 : "\"\\/\b\f\n\r\t".charAt(simple);
    }
    int unit = 0;
    for (int i = 0; i < 4; i++) {
      byte digit = byteAt(at++);
      if (!HexFormat.isHexDigit(digit)) {
        return -1;
      }
      unit = unit << 4 | HexFormat.fromHexDigit(digit);
    }
    return unit;
  }

  /** Negative for a control character, or for bytes that are not the shortest UTF-8 of one. */
  private int utf8(int lead) {
    int following = lead >= 0xF0 ? 3 : lead >= 0xE0 ? 2 : 1;
    int codePoint = lead & (0x7F >> following);
    at++;
    for (int i = 0; i < following; i++) {
      byte next = byteAt(at++);
      if ((next & 0xC0) != 0x80) {
        return -1;
      }
      codePoint = codePoint << 6 | (next & 0x3F);
    }
    boolean isSurrogate = codePoint >> 11 == Character.MIN_SURROGATE >> 11;
    return lead < 0xC0
            || codePoint < LEAST_CODE_POINT[following]
            || isSurrogate
            || codePoint > Character.MAX_CODE_POINT
        ? -1
        : codePoint;
  }

  /** Where the run of characters that stand for themselves ends. */
  private int endOfAscii(int start) {
    int end = start;
    for (; end + Long.BYTES <= text.length; end += Long.BYTES) {
      long bytes = eightBytes(end);
      // Sets the top bit of a byte that is not ASCII, is below a space, or is a quote or backslash.
      long stops =
          (bytes
                  | (bytes - ' ' * ONES)
                  | ((bytes ^ ('"' * ONES)) - ONES)
                  | ((bytes ^ ('\\' * ONES)) - ONES))
              & (ONES << 7);
      if (stops != 0) {
        return end + Long.numberOfTrailingZeros(stops) / Byte.SIZE;
      }
    }
    while (byteAt(end) >= ' ' && text[end] != '"' && text[end] != '\\') {
      end++;
    }
    return end;
  }

  private long eightBytes(int index) {
    return (long) LONGS.get(text, index);
  }

  /** The constructors that take a charset are too large for the JIT compiler to inline. */
  @SuppressWarnings("deprecation")
  private String ascii(int start, int end) {
    return new String(text, 0, start, end - start);
  }

  private @Nullable JsonNode number() {
    int start = at;
    boolean negative = byteAt(start) == '-';
    int first = negative ? start + 1 : start;
    int end = first;
    long magnitude = 0;
    for (; isDigit(end); end++) {
      magnitude = magnitude * 10 + (text[end] - '0');
    }
    if (end == first || end - first > MAX_LONG_DIGITS || (text[first] == '0' && end > first + 1)) {
      return null;
    }
    at = end;
    if (byteAt(end) == '.' || isExponent(end)) {
      return decimal(start);
    }
    // Nineteen digits never wrap around twice, so the sign shows an overflow.
    if (magnitude < 0) {
      return null;
    }
    long value = negative ? -magnitude : magnitude;
    return value == (int) value ? IntNode.valueOf((int) value) : LongNode.valueOf(value);
  }

  private @Nullable JsonNode decimal(int start) {
    if (byteAt(at) == '.' && !takeDigits(at + 1)) {
      return null;
    }
    if (isExponent(at)
        && !takeDigits(byteAt(at + 1) == '-' || byteAt(at + 1) == '+' ? at + 2 : at + 1)) {
      return null;
    }
    return at - start > MAX_NUMBER_BYTES
        ? null
        : DoubleNode.valueOf(NumberInput.parseDouble(ascii(start, at), true));
  }

  private boolean takeDigits(int start) {
    at = start;
    while (isDigit(at)) {
      at++;
    }
    return at > start;
  }

  private @Nullable JsonNode word(String word, JsonNode node) {
    for (int i = 0; i < word.length(); i++) {
      if (byteAt(at++) != word.charAt(i)) {
        return null;
      }
    }
    return node;
  }

  private boolean take(char expected) {
    if (peek() != expected) {
      return false;
    }
    at++;
    return true;
  }

  /** Skips white space. */
  private byte peek() {
    byte next = byteAt(at);
    if (next > ' ') {
      return next;
    }
    next = next == ' ' ? byteAt(++at) : next;
    return next > ' ' ? next : skipBlanks();
  }

  private byte skipBlanks() {
    byte next = byteAt(at);
    while (next == ' ' || next == '\n' || next == '\r' || next == '\t') {
      next = byteAt(++at);
    }
    return next;
  }

  private boolean isDigit(int index) {
    return byteAt(index) >= '0' && byteAt(index) <= '9';
  }

  private boolean isExponent(int index) {
    return byteAt(index) == 'e' || byteAt(index) == 'E';
  }

  /** Zero past the end. */
  private byte byteAt(int index) {
    return index < text.length ? text[index] : 0;
  }
}
