package io.millrace.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.chunk.Chunk;
import io.millrace.chunk.Framing;
import io.millrace.chunk.Records;
import io.millrace.columns.Json;
import io.millrace.ingest.Ingested;
import io.millrace.ingest.Ingester;
import io.millrace.ingest.Outcome;
import io.millrace.pipeline.Pipeline;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RecordHeadersTest {
  private static final String SITE = "'dimensionsSpec':{'dimensions':['site']}";
  private static final String NO_TIME = "'timestampSpec':{'missingValue':'1970-01-01'},";
  private static final String LISTED = "{'type':'csv','columns':['ts','site']}";
  private static final String SKIPPING =
      "{'type':'csv','columns':['ts','site'],'skipHeaderRows':1}";

  @ParameterizedTest
  @ValueSource(
      strings = {
        Ingested.CSV,
        SKIPPING,
        "{'type':'tsv','delimiter':',','findColumnsFromHeader':true}",
        "{'type':'tsv','delimiter':',','hasHeaderRow':true,'skipHeaderRows':2}",
        "{'type':'kafka','valueFormat':" + Ingested.CSV + "}",
        "{'type':'morphline','config':'morphlines:[{id:a,commands:[{readLine{ignoreFirstLine:true}}]}]'}"
      })
  void aRecordOfOneLineIsRejectedAndNotTakenForAHeader(String format) {
    Ingested result = Ingested.records(Ingested.pipeline(format, SITE), "1,weir", "2,ts\n");

    assertThat(result.rejectedBytes()).containsExactly("1,weir", "2,ts");
    assertThat(result.read()).isEqualTo(2);
    assertThat(result.filtered()).isZero();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {SITE, NO_TIME + SITE, NO_TIME + "'dimensionsSpec':{'useSchemaDiscovery':true}"})
  void rowsWithNoHeaderWaitForAMendedSpec(String schema) {
    Pipeline wrong = Ingested.pipeline(Ingested.CSV, schema);
    Chunk rejects = rejectsOf(wrong, "1,weir\n2,\"a\nb\"\r\n3,mill");

    assertThat(Ingested.chunks(wrong, List.of(rejects)).rejects()).hasSize(3);
    assertThat(Ingested.chunks(Ingested.pipeline(LISTED, SITE), List.of(rejects)).rows())
        .containsExactly("1 site=weir", "2 site=a\nb", "3 site=mill");
  }

  @Test
  void aValueThatSpellsAColumnsNameMakesNoHeader() {
    assertThat(
            Ingested.records(Ingested.pipeline(Ingested.CSV, SITE), "1,site\n2,a", "3,ts\n4,b")
                .rejectedBytes())
        .containsExactly("1,site", "2,a", "3,ts", "4,b");
  }

  @Test
  void aRowAboveTheHeaderOrAmongSkippedLinesIsRejected() {
    Ingested above = Ingested.records(Ingested.pipeline(Ingested.CSV, SITE), "1,a\nts,site\n2,b");
    Ingested skipped = Ingested.records(Ingested.pipeline(SKIPPING, SITE), "1,a\n2,b");

    assertThat(List.of(above, skipped))
        .allSatisfy(
            result -> {
              assertThat(result.rejectedBytes()).containsExactly("1,a");
              assertThat(result.rows()).containsExactly("2 site=b");
            });
  }

  @Test
  void trueHeadersAndTitlesAreNoEvents() {
    assertThat(
            List.of(
                Ingested.records(
                    Ingested.pipeline(Ingested.CSV, SITE), "2024 report\nts,site,2023\n0,a,5"),
                Ingested.records(Ingested.pipeline(SKIPPING, SITE), "When,Where\n0,a"),
                Ingested.records(
                    Ingested.pipeline(Ingested.CSV, NO_TIME + "'metricsSpec':[]"),
                    "site,pm2.5\na,")))
        .allSatisfy(
            result -> {
              assertThat(result.rows()).containsExactly("0 site=a");
              assertThat(result.read()).isEqualTo(1);
            });
  }

  @Test
  void rowsUnderAHeaderThatTheSpecMisspellsKeepIt() {
    Chunk rejects = rejectsOf(Ingested.pipeline(Ingested.CSV, SITE), "at,site\n1,weir");
    Pipeline mended = Ingested.pipeline(Ingested.CSV, "'timestampSpec':{'column':'at'}," + SITE);

    assertThat(Ingested.chunks(mended, List.of(rejects)).rows()).containsExactly("1 site=weir");
  }

  /** What a replay would read. */
  private static Chunk rejectsOf(Pipeline pipeline, String record) {
    byte[] bytes = record.getBytes(UTF_8);
    Outcome outcome =
        new Ingester(pipeline)
            .ingest(Ingested.poll(List.of(bytes), List.of()), (interval, rows) -> {});
    Records pairs = new Records();
    for (Outcome.Rejection each : outcome.rejections()) {
      pairs.add(Json.write(each.provenance()));
      pairs.add(bytes, each.from(), each.to() - each.from());
    }
    return new Chunk(
        Chunk.Place.START.with(new Framing.Rejected(null, null, null, null)), pairs.take());
  }
}
