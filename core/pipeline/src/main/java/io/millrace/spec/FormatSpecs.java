package io.millrace.spec;

import com.fasterxml.jackson.core.JsonParser;
import com.google.common.base.CharMatcher;
import io.millrace.pipeline.Format;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;

/** Reads {@code inputFormat}. */
final class FormatSpecs {
  private FormatSpecs() {}

  static Format read(SpecNode spec) {
    SpecNode type = spec.require("type");
    return switch (type.text()) {
      case "json" -> json(spec);
      case "csv" -> delimited(spec, ",", true);
      case "tsv" -> delimited(spec, separator(spec.get("delimiter"), "\t"), false);
      default ->
          throw type.refusal(
              "format \"" + type.text() + "\" is not supported; use json, csv or tsv");
    };
  }

  private static Format json(SpecNode spec) {
    spec.accept("keepNullColumns", "assumeNewlineDelimited", "useJsonNodeReader");
    SpecNode flatten = spec.get("flattenSpec");
    flatten.refuseIfSet("fields", "flattening is not supported");
    flatten.accept("useFieldDiscovery");
    SpecNode listed = spec.get("featureSpec");
    Map<JsonParser.Feature, Boolean> features = new EnumMap<>(JsonParser.Feature.class);
    for (String key : listed.keys()) {
      SpecNode feature = listed.get(key);
      features.put(feature.convert(() -> JsonParser.Feature.valueOf(key)), feature.flag(false));
    }
    return new Format.JsonObjects(features);
  }

  private static Format delimited(SpecNode spec, String separator, boolean quoted) {
    boolean hasHeader =
        spec.get("findColumnsFromHeader").flag(spec.get("hasHeaderRow").flag(false));
    List<String> columns = (hasHeader ? spec.get("columns") : spec.require("columns")).texts();
    if (!hasHeader && columns.isEmpty()) {
      throw spec.get("columns").refusal("list the columns, or set findColumnsFromHeader");
    }
    if (new HashSet<>(columns).size() < columns.size()) {
      throw spec.get("columns").refusal("a name is listed twice");
    }
    String listSeparator = separator(spec.get("listDelimiter"), "\u0001");
    if (listSeparator.equals(separator)) {
      throw spec.get("listDelimiter").refusal("must differ from the separator of fields");
    }
    return new Format.Delimited(
        separator,
        quoted,
        columns,
        hasHeader,
        (int) spec.get("skipHeaderRows").number(0, 0, 10_000),
        listSeparator,
        spec.get("tryParseNumbers").flag(false));
  }

  private static String separator(SpecNode spec, String fallback) {
    String separator = spec.text("");
    if (CharMatcher.anyOf("\r\n").matchesAnyOf(separator)) {
      throw spec.refusal("cannot hold a line break");
    }
    return separator.isEmpty() ? fallback : separator;
  }
}
