package io.millrace.dialect;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.networknt.schema.InputFormat;
import com.networknt.schema.Schema;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import io.millrace.ingest.Ingested;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.Test;

class JsonSchemaTest {
  private static final Path CHECKOUT = Path.of(System.getProperty("millrace-checkout"));

  @Test
  void theExamplesAreValidAndAWrongSpecIsNot() throws IOException {
    Schema schema =
        SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_2020_12).getSchema(text());
    try (Stream<Path> files = Files.list(CHECKOUT.resolve("examples"))) {
      List<Path> examples = files.filter(file -> file.toString().endsWith(".json")).toList();
      assertThat(examples)
          .isNotEmpty()
          .allSatisfy(
              file ->
                  assertThat(schema.validate(Files.readString(file), InputFormat.JSON)).isEmpty());
    }

    assertThat(
            schema.validate(
                Ingested.spec("{'type':'regex'}", "'metricsSpec':[{'type':'longMedian'}]"),
                InputFormat.JSON))
        .hasSize(2);
  }

  @Test
  void everyKeyThatItOffersIsOneThatIsRead() throws IOException {
    StringBuilder readers = new StringBuilder();
    try (Stream<Path> files =
        Stream.of("core", "connectors", "plugins")
            .map(CHECKOUT::resolve)
            .filter(Files::exists)
            .flatMap(JsonSchemaTest::mainSources)) {
      for (Path file : files.toList()) {
        String source = Files.readString(file);
        readers.append(
            source.contains("SpecNode") || source.contains("AggregatorSpec") ? source : "");
      }
    }

    assertThat(
            keys(new ObjectMapper().readTree(text()))
                .filter(key -> readers.indexOf('"' + key + '"') < 0))
        .isEmpty();
  }

  private static Stream<String> keys(JsonNode schema) {
    Stream<JsonNode> inner =
        Stream.of("properties", "$defs", "oneOf").flatMap(key -> schema.path(key).valueStream());
    return Stream.concat(
        schema.path("properties").propertyStream().map(Map.Entry::getKey),
        Stream.concat(inner, Stream.ofNullable(schema.get("items"))).flatMap(JsonSchemaTest::keys));
  }

  private static String text() throws IOException {
    return Files.readString(CHECKOUT.resolve("docs/spec.schema.json"));
  }

  private static Stream<Path> mainSources(Path folder) {
    return FileUtils.listFiles(folder.toFile(), new String[] {"java"}, true).stream()
        .map(File::toPath)
        .filter(file -> file.toString().contains("/src/main/"));
  }
}
