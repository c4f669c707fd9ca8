package io.millrace.source;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.ingest.Ingested;
import io.millrace.pipeline.Pipeline;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DecimalCommaTest {
  @Test
  void itStaysInTextAndReachesAnExpressionAggregator(@TempDir Path folder) throws IOException {
    Pipeline pipeline =
        Ingested.pipeline(
            Ingested.CSV,
            "'dimensionsSpec':{'dimensions':['v']},'metricsSpec':[{'type':'expression','name':'y',"
                + "'fields':['v'],'initialValue':'0.0','fold':'__acc + v','combine':'__acc + y'}]");
    Path file = Files.writeString(folder.resolve("in.csv"), "ts;v\n1;5,5\n2;1.200\n");

    Stored stored = Stored.of(pipeline, file);

    assertThat(stored.rows()).hasSize(1);
    assertThat(stored.rows().get(0)).containsAllEntriesOf(Map.of("v", "5,5", "y", 5.5));
    assertThat(stored.rejects()).singleElement().asString().contains("thousands mark");
  }
}
