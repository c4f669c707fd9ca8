package io.millrace.ingest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Strings;
import io.millrace.chunk.Chunk;
import io.millrace.dialect.CompiledSpec;
import io.millrace.event.Row;
import io.millrace.pipeline.Pipeline;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SinkIngesterTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "id,site/1,/2,mill/|",
        "id,site,/1,,/2,mill,/|",
        "Gauges//id;site/1;/2;mill/|'dimensions':['id','site']"
      })
  void aFileWithNoTimeKeepsItsHeaderWhateverCellsAreEmpty(String lines, String dimensions)
      throws IOException {
    Pipeline pipeline =
        CompiledSpec.read(
                Ingested.json(
                    "{'dataSchema':{'dataSource':'a','dimensionsSpec':{%s}},"
                            .formatted(Strings.nullToEmpty(dimensions))
                        + "'ioConfig':{'inputSource':{'type':'inline','data':'x'},"
                        + "'inputFormat':{'type':'csv','findColumnsFromHeader':true},"
                        + "'sink':{'type':'local','path':'unused'}}}"),
                Path.of(""))
            .pipeline();
    List<String> rows = new ArrayList<>();

    try (SinkIngester maker = new SinkIngester(pipeline, script -> null)) {
      maker.load(
          "file",
          0,
          new Chunk(Chunk.Place.START, lines.replace('/', '\n').getBytes(UTF_8)),
          batch -> {
            batch.stream()
                .map(Row.Put.class::cast)
                .forEach(row -> rows.add(row.value("id") + " " + row.value("site")));
            return Map.of();
          });
    }

    assertThat(rows).containsExactly("1 null", "2 mill");
  }

  @Test
  void aFieldNamedLikeTheTimeOfSegmentsIsLikeAnyOther() throws IOException {
    String spec =
        """
      {'dataSchema':{'dataSource':'a','dimensionsSpec':{'dimensions':['__time','next']},
       'transformSpec':{'transforms':[{'name':'next','expression':'__time + 1'}]}},
       'ioConfig':{'inputSource':{'type':'inline','data':'x'},'inputFormat':{'type':'json'},
       'sink':{'type':'local','path':'unused'}}}""";
    Pipeline pipeline = CompiledSpec.read(Ingested.json(spec), Path.of("")).pipeline();
    List<Object> values = new ArrayList<>();
    try (SinkIngester maker = new SinkIngester(pipeline, script -> null)) {
      maker.load(
          "file",
          0,
          new Chunk(Chunk.Place.START, "{\"__time\":41}".getBytes(UTF_8)),
          batch -> {
            values.addAll(List.of(((Row.Put) batch.get(0)).values()));
            return Map.of();
          });
    }
    assertThat(pipeline.time()).isEmpty();
    assertThat(values).containsExactly(41L, 42L);
  }
}
