package io.millrace.format.json;

import io.millrace.format.Lines;
import io.millrace.format.SchemaRegistryClient;

/** Finds a place between two JSON events without parsing them. */
final class JsonBoundaries {
  private JsonBoundaries() {}

  /** The last place in the range at which an event surely ends, or {@code from} if none is seen. */
  static int lastBoundary(byte[] bytes, int from, int to) {
    int line = lastLineBoundary(bytes, from, to);
    return line > from ? line : lastTopLevelEnd(bytes, from, to);
  }

  /** The same, for a range that may start anywhere. */
  static int lastLineBoundary(byte[] bytes, int from, int to) {
    // A string cannot hold a line break, so "}", break, "{" never occurs inside a valid object.
    for (int line = Lines.lastStart(bytes, from, to);
        line > from;
        line = Lines.lastStart(bytes, from, line - 1)) {
      int text = Lines.skipBlank(bytes, line, Lines.end(bytes, line, to));
      if (text < to && bytes[text] == '{' && followsObject(bytes, from, line)) {
        return line;
      }
    }
    return from;
  }

  private static boolean followsObject(byte[] bytes, int from, int line) {
    int at = line - 1;
    while (at > from && bytes[at] > 0 && bytes[at] <= ' ') {
      at--;
    }
    return bytes[at] == '}';
  }

  /** Counts braces outside strings, which is what the objects of an array need. */
  private static int lastTopLevelEnd(byte[] bytes, int from, int to) {
    int boundary = from;
    int depth = 0;
    boolean inString = false;
    for (int at = from; at < to; at++) {
      byte value = bytes[at];
      if (inString) {
        at += value == '\\' ? 1 : 0;
        inString = value != '"' && !Lines.isBreak(value);
      } else if (value == 0 && depth == 0) {
        // The id in a registry's prefix may hold any bytes.
        at += SchemaRegistryClient.PREFIX_BYTES - 1;
      } else if (value == '"') {
        inString = true;
      } else if (value == '{') {
        depth++;
      } else if (value == '}' && depth > 0 && --depth == 0) {
        boundary = at + 1;
      }
    }
    return boundary;
  }
}
