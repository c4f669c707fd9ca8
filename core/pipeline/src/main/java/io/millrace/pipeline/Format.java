package io.millrace.pipeline;

import com.fasterxml.jackson.core.JsonParser.Feature;
import java.util.List;
import java.util.Map;

/** How bytes become fields. */
public sealed interface Format {
  /** JSON objects. The features relax or tighten Jackson's parser. */
  record JsonObjects(Map<Feature, Boolean> features) implements Format {}

  /**
   * CSV or TSV.
   *
   * @param quoted whether double quotes protect separators and line breaks, as in CSV
   * @param columns the names to use when there is no header
   * @param listSeparator splits a field into a multi-value
   * @param parseNumbers whether text that is a number is read as one
   */
  record Delimited(
      String separator,
      boolean quoted,
      List<String> columns,
      boolean hasHeader,
      int skipLines,
      String listSeparator,
      boolean parseNumbers)
      implements Format {}
}
