package io.millrace.ingest;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.pipeline.Pipeline;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class LimitsTest {
  private static final String BOMB = "a".repeat(60) + "!";
  private static final String SLOW = "(.*a){20}";

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
      'eventBytes':30 | {'ts':2,'v':'a value of some length'} | limit of 30 bytes
      'depth':2       | {'ts':2,'v':[[1]]}                    | limit of 2 levels
      'columns':2     | {'ts':2,'a':1,'b':1,'c':1}            | limit of 2 discovered
      """)
  void anEventPastALimitIsRejectedAlone(String limit, String event, String reason) {
    Pipeline pipeline =
        Ingested.pipeline(Ingested.JSON, "'metricsSpec':[]", "'limits':{" + limit + "}");

    Ingested result =
        Ingested.file(pipeline, Ingested.json("{'ts':1,'v':1}\n" + event + "\n{'ts':3,'w':1}"));

    assertThat(result.rows()).containsExactly("1 v=1", "3 w=1");
    assertThat(result.rejects()).singleElement().asString().startsWith("line:2").contains(reason);
  }

  @Test
  void aRejectedEventLeavesNoValueInTheNext() {
    Pipeline pipeline = Ingested.pipeline(Ingested.JSON, "'metricsSpec':[]");

    Ingested result =
        Ingested.file(
            pipeline,
            Ingested.json("{'ts':1,'v':1}\n{'ts':2,'v':2,'a,b':2}\n{'ts':3,'w':1}\n{'ts':4}"));

    assertThat(result.rows()).containsExactly("1 v=1", "3 w=1", "4");
    assertThat(result.rejects()).singleElement().asString().contains("dimensionExclusions");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "'filter':{'type':'regex','dimension':'v','pattern':'%s$'}",
        "'filter':{'type':'selector','dimension':'v','value':'x','extractionFn':{'type':'regex','expr':'%s$'}}",
        "'filter':{'type':'expression','expression':'regexp_like(v, `%s$`)'}",
        "'transforms':[{'name':'v','expression':'regexp_replace(v, `%s$`, ``)'}]"
      })
  void aRegexThatBacktracksIsStopped(String transform) {
    Pipeline pipeline =
        Ingested.pipeline(
            Ingested.JSON,
            "'transformSpec':{" + transform.formatted(SLOW) + "}",
            "'limits':{'regexMillis':20}");

    Ingested result =
        Ingested.file(pipeline, Ingested.json("{'ts':1,'v':'" + BOMB + "'}\n{'ts':2,'v':'b'}"));

    assertThat(result.rejects())
        .singleElement()
        .asString()
        .startsWith("line:1")
        .contains("limit of 20 ms");
    assertThat(result.read()).isEqualTo(2);
  }

  @Test
  void theRegexFormatIsStoppedToo() {
    Pipeline pipeline =
        Ingested.pipeline(
            "{'type':'regex','pattern':'(\\\\d) (?:" + SLOW + "|b)','columns':['ts']}",
            "'metricsSpec':[]",
            "'limits':{'regexMillis':20}");

    Ingested result = Ingested.file(pipeline, "1 " + BOMB + "\n2 b\n");

    assertThat(result.rejects()).singleElement().asString().contains("limit of 20 ms");
    assertThat(result.rows()).containsExactly("2");
  }

  @Test
  void anEventOutsideTheWindowOfTheClockIsAReject() {
    long now = System.currentTimeMillis();
    Pipeline pipeline =
        Ingested.pipeline(
            Ingested.CSV,
            "'metricsSpec':[]",
            "'windowPeriod':'PT10m','rejectionPolicy':{'type':'serverTime'}");

    Ingested result =
        Ingested.file(pipeline, "ts\n%d\n%d\n%d".formatted(now - 3_600_000, now, now + 3_600_000));

    assertThat(result.rows()).containsExactly(String.valueOf(now));
    assertThat(result.rejects())
        .satisfiesExactly(
            late -> assertThat(late).contains("PT10M ago"),
            early -> assertThat(early).contains("PT10M ahead"));
  }

  @Test
  void anEventFarBehindTheLatestIsAReject() {
    Pipeline pipeline =
        Ingested.pipeline(
            Ingested.CSV,
            "'metricsSpec':[]",
            "'windowPeriod':'PT1S','rejectionPolicy':{'type':'messageTime'}");

    assertThat(Ingested.file(pipeline, "ts\n5000\n4000\n3999\n9000").rows())
        .containsExactly("5000", "4000", "9000");
  }
}
