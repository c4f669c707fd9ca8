package io.millrace.dialect.legacy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Ascii;
import io.millrace.spec.SpecNode;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Converts a {@code parser} block to an {@code inputFormat}, a time and dimensions. */
final class ParserSpecs {
  private ParserSpecs() {}

  static void convert(SpecNode schema, SpecNode io) {
    SpecNode parser = schema.take("parser");
    SpecNode parseSpec = parser.require("parseSpec");
    for (String key : List.of("timestampSpec", "dimensionsSpec")) {
      if (schema.get(key).isPresent()) {
        parseSpec.take(key);
      }
      parseSpec.move(key, schema.object(), key);
    }
    String type = format(parser, parseSpec);
    ObjectNode format = parseSpec.object();
    format.remove("format");
    format.put("type", type);
    if (parseSpec.json().has("hasHeaderRow") && !parseSpec.json().has("findColumnsFromHeader")) {
      parseSpec.move("hasHeaderRow", format, "findColumnsFromHeader");
    }
    parser.accept("fromPigAvroStorage");
    parser.checkOwnKeys();
    String source = io.json().path("inputSource").path("type").asText();
    if (!io.get("inputFormat").isPresent() && !source.equals("druid") && !source.equals("sql")) {
      io.object().set("inputFormat", format);
    }
  }

  private static String format(SpecNode parser, SpecNode parseSpec) {
    SpecNode type = parser.get("type");
    ObjectNode format = parseSpec.object();
    Stream.of("binaryAsString", "extractUnionsByType", "avroBytesDecoder", "protoBytesDecoder")
        .forEach(key -> parser.move(key, format, key));
    SpecNode encoding = parser.get("encoding");
    if (!Set.of("UTF-8", "UTF8").contains(Ascii.toUpperCase(encoding.text("UTF-8")))) {
      throw encoding.refusal("only UTF-8 is read");
    }
    return switch (type.text("string")) {
      case "string", "hadoopyString", "json" -> textFormat(parseSpec);
      case "map", "noop" -> {
        format.remove("columns");
        yield "json";
      }
      case "avro_stream" -> "avro_stream";
      case "avro_hadoop" -> "avro_ocf";
      case "parquet", "parquet-avro" -> "parquet";
      case "protobuf" -> {
        if (!format.has("protoBytesDecoder")) {
          ObjectNode decoder = format.putObject("protoBytesDecoder").put("type", "file");
          Stream.of("descriptor", "protoMessageType")
              .forEach(key -> parser.move(key, decoder, key));
        }
        yield "protobuf";
      }
      default ->
          throw type.unsupported(
              "parser", "string, map, avro_stream, avro_hadoop, protobuf or parquet");
    };
  }

  private static String textFormat(SpecNode parseSpec) {
    SpecNode format = parseSpec.optional("format");
    return switch (format.text("tsv")) {
      case "json", "csv", "tsv", "regex" -> format.text("tsv");
      case "timeAndDims" -> "json";
      case "jsonLowercase" -> {
        parseSpec.object().put("foldCase", true);
        yield "json";
      }
      default -> throw format.unsupported("format", "json, csv, tsv or regex");
    };
  }
}
