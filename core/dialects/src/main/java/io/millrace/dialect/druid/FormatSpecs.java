package io.millrace.dialect.druid;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonParser;
import com.google.common.base.CharMatcher;
import io.millrace.event.Flatten;
import io.millrace.pipeline.Format;
import io.millrace.pipeline.Source;
import io.millrace.spec.SpecNode;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Reads {@code inputFormat}. */
public record FormatSpecs(Path base) {
  public Format of(Source source, SpecNode io) {
    if (source.parts().stream().allMatch(Source.HBase.class::isInstance)) {
      return HBaseSpecs.format(io.get("inputFormat"));
    }
    boolean hasOwnRows =
        source.parts().stream()
            .allMatch(
                part ->
                    part instanceof Source.Segments
                        || part instanceof Source.Sql
                        || part instanceof Source.Kudu);
    if (hasOwnRows) {
      io.accept("inputFormat");
      return new Format.Rows(Flatten.NONE);
    }
    return read(io.require("inputFormat"));
  }

  private Format read(SpecNode spec) {
    SpecNode type = spec.require("type");
    return switch (type.text()) {
      case "json" -> json(spec);
      case "csv" -> delimited(spec, ",", true);
      case "tsv" ->
          delimited(
              spec, separator(spec.get("delimiter"), "\t"), spec.get("quotedFields").flag(false));
      case "regex" -> regex(spec);
      case "avro_stream" -> avro(spec, SchemaSpecs.avro(spec.require("avroBytesDecoder")));
      case "avro_ocf" ->
          avro(
              spec,
              new Format.AvroSchemas.InFile(
                  spec.get("schema").isPresent()
                      ? SchemaSpecs.avroSchema(spec.get("schema"))
                      : null));
      case "protobuf" ->
          new Format.Protobuf(
              SchemaSpecs.protobuf(spec.require("protoBytesDecoder"), base),
              FlattenSpecs.read(spec));
      case "parquet" ->
          new Format.Parquet(spec.get("binaryAsString").flag(false), FlattenSpecs.read(spec));
      case "kafka" -> kafka(spec);
      case "morphline" -> new MorphlineSpecs(spec).cutter();
      default ->
          throw type.unsupported(
              "format",
              "json, csv, tsv, regex, avro_stream, avro_ocf, protobuf, parquet, kafka or morphline");
    };
  }

  private Format kafka(SpecNode spec) {
    SpecNode headers = spec.get("headerFormat");
    headers.get("type").oneOf("string");
    Charset encoding =
        requireNonNullElse(headers.get("encoding").parseIfPresent(Charset::forName), UTF_8);
    SpecNode key = spec.get("keyFormat");
    return new Format.Kafka(
        read(spec.require("valueFormat")).payload(),
        key.isPresent() ? read(key).payload() : null,
        headers.isPresent() ? encoding : null,
        spec.get("headerColumnPrefix").text(spec.get("headerLabelPrefix").text("kafka.header.")),
        spec.get("keyColumnName").text("kafka.key"),
        spec.get("timestampColumnName").text("kafka.timestamp"),
        spec.get("topicColumnName").text("kafka.topic"));
  }

  private static Format avro(SpecNode spec, Format.AvroSchemas schemas) {
    return new Format.Avro(
        schemas,
        spec.get("binaryAsString").flag(false),
        spec.get("extractUnionsByType").flag(false),
        FlattenSpecs.read(spec));
  }

  private static Format regex(SpecNode spec) {
    Pattern pattern = spec.require("pattern").parse(Pattern::compile);
    List<String> columns = spec.get("columns").texts();
    if (columns.isEmpty()) {
      columns =
          IntStream.rangeClosed(1, pattern.matcher("").groupCount())
              .mapToObj(group -> "column_" + group)
              .toList();
    }
    return new Format.Regex(pattern, columns, separator(spec.get("listDelimiter"), "\u0001"));
  }

  private static Format json(SpecNode spec) {
    spec.accept("keepNullColumns", "assumeNewlineDelimited", "useJsonNodeReader");
    SpecNode listed = spec.get("featureSpec");
    Map<JsonParser.Feature, Boolean> features = new EnumMap<>(JsonParser.Feature.class);
    for (String key : listed.keys()) {
      SpecNode feature = listed.get(key);
      features.put(feature.convert(() -> JsonParser.Feature.valueOf(key)), feature.flag(false));
    }
    return new Format.JsonObjects(features, FlattenSpecs.read(spec));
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
