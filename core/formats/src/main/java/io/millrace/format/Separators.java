package io.millrace.format;

import com.google.common.base.CharMatcher;
import io.millrace.spec.SpecNode;

/** Reads the separators of a text format. */
public final class Separators {
  /** What splits a field into a multi-value, unless the spec says otherwise. */
  public static final String USUAL_FOR_LISTS = "\u0001";

  private Separators() {}

  public static String ofLists(SpecNode format) {
    return read(format.get("listDelimiter"), USUAL_FOR_LISTS);
  }

  public static String read(SpecNode spec, String fallback) {
    String separator = spec.text("");
    if (CharMatcher.anyOf("\r\n").matchesAnyOf(separator)) {
      throw spec.refusal("cannot hold a line break");
    }
    return separator.isEmpty() ? fallback : separator;
  }
}
