package io.millrace.dialect.addax;

import io.millrace.format.positional.PositionalFormat;
import io.millrace.spec.SpecException;
import io.millrace.spec.SpecNode;

/** The {@code csvReaderConfig} of a DataX text reader, which holds settings of JavaCSV. */
record CsvReaderConfig(String separator, boolean quoted, PositionalFormat.Blanks blanks) {
  static CsvReaderConfig read(SpecNode parameter) {
    String separator = AddaxValues.separator(parameter, ",");
    try {
      return read(parameter, separator);
    } catch (SpecException e) {
      if (!parameter.context().stored) {
        throw e;
      }
      // It was accepted when the whole key was ignored.
      return new CsvReaderConfig(separator, true, PositionalFormat.Blanks.USUAL);
    }
  }

  private static CsvReaderConfig read(SpecNode parameter, String fieldDelimiter) {
    SpecNode config = parameter.get("csvReaderConfig");
    config.accept("safetySwitch", "captureRawRecord", "caseSensitive", "comment");
    boolean quoted = config.get("useTextQualifier").flag(true);
    SpecNode quote = config.get("textQualifier");
    require(quote, !quoted || character(quote, "\"").equals("\""), "a double quote");
    SpecNode escape = config.get("escapeMode");
    require(escape, escape.number(1, 1, 2) == 1, "1, which doubles a quote,");
    SpecNode comments = config.get("useComments");
    require(comments, !comments.flag(false), "false");
    SpecNode lineEnd = config.get("recordDelimiter");
    require(lineEnd, character(lineEnd, "\n").matches("[\0\r\n]"), "a line break");
    SpecNode delimiter = config.get("delimiter");
    String separator = AddaxValues.separator(character(delimiter, fieldDelimiter), delimiter);
    if (parameter.get("fieldDelimiter").isPresent() && !separator.equals(fieldDelimiter)) {
      throw delimiter.refusal("differs from fieldDelimiter; keep only one of them");
    }
    return new CsvReaderConfig(
        separator,
        quoted,
        new PositionalFormat.Blanks(
            config.get("trimWhitespace").flag(false), !config.get("skipEmptyRecords").flag(true)));
  }

  /** DataX's manual writes a character as its code. */
  private static String character(SpecNode node, String usual) {
    return node.json().isInt()
        ? Character.toString((int) node.number(0, 0, Character.MAX_VALUE))
        : node.text(usual);
  }

  private static void require(SpecNode node, boolean supported, String what) {
    if (!supported) {
      throw node.refusal("only " + what + " is supported");
    }
  }
}
