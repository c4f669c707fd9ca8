package io.millrace.morphline.command.tree;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.morphline.Chain;
import io.millrace.morphline.Morphline;
import io.millrace.morphline.Run;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.apache.avro.Schema;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.kitesdk.morphline.base.Fields;

class AvroTest {
  /** The default of {@code note} is one that only old Avro accepts. */
  private static final String SCHEMA =
      """
      \"""{"type":"record","name":"Lot","fields":[
        {"name":"note","type":["string","null"],"default":null},
        {"name":"grain","type":{"type":"enum","name":"Grain","symbols":["rye","oats"]}},
        {"name":"kg","type":{"type":"array","items":"long"}}]}\"""
      """;

  private static final String WRITE =
      "{ readCSV { charset : UTF-8, trim : false, columns : [note, grain, kg, kg] } }, { toAvro { schemaString : "
          + SCHEMA
          + " } }\n";
  private static final String EXTRACT =
      "{ extractAvroPaths { paths { n : /note, g : /grain, k : \"/kg[]\", absent : /no/such } } }";

  @Provide
  Arbitrary<String> formats() {
    return Arbitraries.of(
        "format : container",
        "codec : snappy",
        "codec : deflate",
        "codec : bzip2",
        "format : containerlessBinary",
        "format : containerlessJSON");
  }

  @Provide
  Arbitrary<String> notes() {
    return Arbitraries.strings().withChars("aé水\"\\ ").ofMaxLength(8);
  }

  @Property(seed = "1", tries = 60)
  void everyFormatRoundTripsAndEveryCutIsAnError(
      @ForAll("formats") String format, @ForAll("notes") String note, @ForAll long kg) {
    Run written =
        Run.of(WRITE + "{ writeAvroToByteArray { " + format + " } }", note + ",oats," + kg + ",2");
    byte[] bytes = (byte[]) written.raw.get(0).getFirstValue(Fields.ATTACHMENT_BODY);
    String reader =
        format.contains("containerless")
            ? "readAvro { isJson : "
                + format.endsWith("JSON")
                + ", writerSchemaString : "
                + SCHEMA
                + " }"
            : "readAvroContainer {}";
    Morphline read = Run.compile("{ " + reader + " }\n" + EXTRACT);

    assertThat(Run.of(read, bytes).records)
        .containsExactly("{g=[oats], k=[" + kg + ", 2], n=[" + note + "]}");
    int firstCut = format.contains("containerless") ? 1 : bytes.length - 22;
    for (int length = firstCut; length < bytes.length; length++) {
      assertThat(Run.of(read, Arrays.copyOf(bytes, length)).failures)
          .as("cut at " + length)
          .hasSize(1);
    }
  }

  @Test
  void walksArraysInUnionsAndReadsFilesOfDifferentSchemas() throws IOException {
    Run run = new Run();
    try (Chain chain =
        Run.compile("{ readAvroContainer {} }, { extractAvroPaths { paths { v : \"/a[]/k\" } } }")
            .start(run)) {
      for (Object value : List.of(1, "one", 2)) {
        chain.process(
            container(value instanceof String ? "string" : "int", List.of(Map.of("k", value))));
      }
    }

    assertThat(run.records).containsExactly("{v=[1]}", "{v=[one]}", "{v=[2]}");
  }

  @Test
  void mapsKeepTheOrderThatKiteGives() {
    String schema =
        "\"\"\"{\"type\":\"record\",\"name\":\"R\",\"fields\":[{\"name\":\"m\",\"type\":{\"type\":\"map\",\"values\":\"int\"}}]}\"\"\"";
    Run run =
        Run.of(
            "{ readAvro { isJson : true, writerSchemaString : "
                + schema
                + " } }, { extractAvroPaths { paths { v : /m } } }",
            "{\"m\":{\"z\":1,\"b\":2,\"k\":3,\"aa\":4,\"q\":5,\"long key\":6}}");

    assertThat(run.records).containsExactly("{v=[4, 6, 5, 1, 2, 3]}");
  }

  @Test
  void aFileWithNoDataIsNotTruncated() throws IOException {
    assertThat(Run.of("{ readAvroContainer {} }", container("int")).failures).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "\\\"string\\\"",
        "\\\"bytes\\\"",
        "{\\\"type\\\":\\\"array\\\",\\\"items\\\":\\\"long\\\"}"
      })
  void aHugeLengthInASmallInputIsAnError(String schema) {
    byte[] twoBillion = {(byte) 0x80, (byte) 0xd0, (byte) 0xac, (byte) 0xf3, 0x0e};

    assertThat(
            Run.of("{ readAvro { writerSchemaString : \"" + schema + "\" } }", twoBillion).failures)
        .hasSize(1);
  }

  private static byte[] container(String valueType, Object... arrays) throws IOException {
    Schema schema =
        new Schema.Parser()
            .parse(
                """
        {"type":"record","name":"R","fields":[{"name":"a","type":
          ["null",{"type":"array","items":{"type":"map","values":"%s"}}]}]}"""
                    .formatted(valueType));
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (DataFileWriter<GenericRecord> file =
        new DataFileWriter<>(new GenericDatumWriter<GenericRecord>(schema)).create(schema, bytes)) {
      for (Object array : arrays) {
        GenericRecord datum = new GenericData.Record(schema);
        datum.put("a", array);
        file.append(datum);
      }
    }
    return bytes.toByteArray();
  }
}
