package io.millrace.ingest;

import static io.millrace.ingest.Ingested.JSON;
import static io.millrace.ingest.Ingested.json;
import static io.millrace.ingest.Ingested.pipeline;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.druid.time.Times;
import io.millrace.pipeline.Pipeline;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ValuesTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          string | 1.50                   | 1 v=1.5
          string | true                   | 1 v=true
          string | ''                     | 1 v=
          string | ['b',null,'a','b']     | 1 v=[null, a, b, b]
          string | ['only']               | 1 v=only
          string | []                     | 1
          long   | 7.9                    | 1 v=7
          long   | '7.0'                  | 1 v=7
          long   | '7.9'                  | 1 v=7
          long   | ' +42 '                | 1 v=42
          long   | '-9223372036854775808' | 1 v=-9223372036854775808
          long   | true                   | 1 v=1
          long   | ['a']                  | 1
          float  | 16777217               | 1 v=1.6777216E7
          double | '1e3'                  | 1 v=1000.0
          double | '-Infinity'            | 1
          """)
  void convertsDimensions(String type, String value, String row) {
    String schema = "'dimensionsSpec':{'dimensions':[{'type':'%s','name':'v'}]}".formatted(type);

    assertThat(one(schema, value).rows()).containsExactly(row);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "9223372036854775808",
        "-9223372036854775809",
        "'9223372036854775808'",
        "1e30",
        "'1e30'"
      })
  void rejectsWhatALongCannotHold(String value) {
    Ingested result = one("'dimensionsSpec':{'dimensions':[{'type':'long','name':'v'}]}", value);

    assertThat(result.rows()).isEmpty();
    assertThat(result.rejects())
        .singleElement()
        .asString()
        .contains("outside the range of long column");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "'dimensionsSpec':{'dimensions':[{'type':'long','name':'v'}]}",
        "'metricsSpec':[{'type':'longSum','name':'v','fieldName':'v'}]",
        "'metricsSpec':[{'type':'longMax','name':'v','fieldName':'v'}]"
      })
  void aFractionThatALongCutsOffIsCounted(String schema) {
    assertThat(one(schema, "10.75").rows()).containsExactly("1 v=10");
    assertThat(one(schema, "10.75").nulled())
        .containsExactly(new NulledCount("v", 1, "10.75", true));
    assertThat(one(schema, "'10.75'").nulled())
        .containsExactly(new NulledCount("v", 1, "10.75", true));
    assertThat(one(schema, "10.0").nulled()).isEmpty();
    assertThat(one(schema, "'10.0'").nulled()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"v * 1.5", "nvl(v, 0) * 1.5"})
  void aMetricsExpressionIsHeldToItsLongColumn(String expression) {
    String schema =
        "'metricsSpec':[{'type':'longSum','name':'m','expression':'%s'}]".formatted(expression);

    assertThat(one(schema, "2").nulled()).isEmpty();
    assertThat(one(schema, "3").rows()).containsExactly("1 m=4");
    assertThat(one(schema, "3").nulled()).containsExactly(new NulledCount("m", 1, "4.5", true));
    assertThat(one(schema, "1e19").rejects())
        .singleElement()
        .asString()
        .contains("outside the range");
  }

  @ParameterizedTest
  @ValueSource(strings = {"9223372036854775807", "9007199254740993", "'9007199254740993'"})
  void aMetricsExpressionKeepsEveryDigitOfALong(String value) {
    assertThat(
            one("'metricsSpec':[{'type':'longSum','name':'m','expression':'nvl(v, v)'}]", value)
                .rows())
        .containsExactly("1 m=" + value.replace("'", ""));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          auto       | 1709546400                      | 1709546400000
          auto       | '1709546400.25'                 | 1709546400250
          auto       | '1709546400000'                 | 1709546400000
          auto       | '2024-03-04 10:00:00.5'         | 1709546400500
          auto       | '2024-03-04T12:00:00+02:00'     | 1709546400000
          iso        | '2024-03-04T10:00:00.123999Z'   | 1709546400123
          iso        | '2024'                          | 1704067200000
          posix      | 1709546400.001                  | 1709546400001
          posix      | '-1.5'                          | -1500
          micro      | 1709546400123999                | 1709546400123
          nano       | '1709546400999999999'           | 1709546400999
          yyyyMMddHH | 2024030410                      | 1709546400000
          """)
  void readsTimes(String format, String value, String millis) {
    Pipeline pipeline = pipeline(JSON, "'timestampSpec':{'column':'ts','format':'" + format + "'}");

    assertThat(Ingested.file(pipeline, json("{'ts':" + value + "}")).rows())
        .containsExactly(millis);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "'2023-02-29T00:00:00Z'",
        "'2024-03-04T24:00:00Z'",
        "''",
        "' '",
        "'\\u0016'",
        "'\\\"'",
        "null",
        "9223372036854775807",
        "[1]",
        "1e300"
      })
  void rejectsImpossibleTimes(String value) {
    Ingested result =
        Ingested.file(pipeline(JSON, "'metricsSpec':[]"), json("{'ts':" + value + "}"));

    assertThat(result.rejects()).singleElement().asString().contains("timestamp");
  }

  @Property(seed = "1", tries = 2_000)
  void readsPlainIsoTimesAsDruidDoes(@ForAll long seed) {
    Random random = new Random(seed);
    String text =
        "%04d-%02d-%02dT%02d:%02d:%02d%s%s"
            .formatted(
                random.nextInt(10_000),
                1 + random.nextInt(12),
                1 + random.nextInt(28),
                random.nextInt(24),
                random.nextInt(60),
                random.nextInt(60),
                random.nextBoolean()
                    ? ""
                    : ".%09d"
                        .formatted(random.nextInt(1_000_000_000))
                        .substring(0, 2 + random.nextInt(9)),
                List.of("", "Z", "+05:45", "-08:00").get(random.nextInt(4)));

    assertThat(IsoTimes.millis(text.getBytes(UTF_8), 0, text.length(), false))
        .isEqualTo(Times.instant(text));
  }

  @Test
  void transformsSeeTheInputAndTheFilterSeesTheTransforms() {
    Pipeline pipeline =
        pipeline(
            JSON,
            """
            'dimensionsSpec':{'dimensions':['a','b']},
            'transformSpec':{
              'transforms':[{'name':'a','expression':'upper(a)'},{'name':'b','expression':'concat(a, strlen(c))'}],
              'filter':{'type':'not','field':{'type':'selector','dimension':'a','value':'DROP'}}}""");

    Ingested result =
        Ingested.file(
            pipeline,
            json(
                "{'ts':1,'a':'x','c':'12'} {'ts':2,'a':'drop'} {'ts':3,'a':'x','c':'123'} {'ts':4,'a':'y','c':'12'}"));

    assertThat(result.rows()).containsExactly("1 a=X b=x2", "3 a=X b=x3", "4 a=Y b=y2");
    assertThat(result.filtered()).isEqualTo(1);
  }

  @Test
  void aTransformThatFailsRejectsOnlyItsEvent() {
    Pipeline pipeline =
        pipeline(
            JSON,
            "'dimensionsSpec':{'dimensions':['q']},'transformSpec':{'transforms':[{'name':'q','expression':'10 / v'}]}");

    Ingested result = Ingested.file(pipeline, json("{'ts':1,'v':0} {'ts':2,'v':5}"));

    assertThat(result.rows()).containsExactly("2 q=2");
    assertThat(result.rejects())
        .singleElement()
        .asString()
        .contains("the transform of \"q\" failed");
  }

  @Test
  void discoversPlainFieldsAndLeavesNoTraceOfARejectedEvent() {
    Pipeline pipeline =
        pipeline(JSON, "'metricsSpec':[{'type':'longSum','name':'sum','fieldName':'v'}]");

    Ingested result =
        Ingested.file(
            pipeline,
            json(
                "{'ts':1,'v':2,'a':3,'deep':{'x':1}}\n{'ts':2,'b':'gone','c,d':1}\n{'ts':3,'e':['z','y']}"));

    assertThat(result.rows()).containsExactly("1 a=3 sum=2", "3 e=[y, z]");
    assertThat(result.rejects()).singleElement().asString().contains("line:2", "c,d");
  }

  @Test
  void rollsUpWithinBucketsAndClampsThemToTheSegment() {
    Pipeline pipeline =
        pipeline(
            JSON,
            """
            'metricsSpec':[{'type':'count','name':'n'}],
            'granularitySpec':{'segmentGranularity':'month','queryGranularity':'week','intervals':['2024-04-15/2024-05-02']}""");

    Ingested result =
        Ingested.file(
            pipeline,
            json(
                "{'ts':'2024-04-30'} {'ts':'2024-05-01'} {'ts':'2024-05-05'} {'ts':'2024-06-01'}"));

    assertThat(result.rows())
        .containsExactly(
            Times.instant("2024-04-29") + " n=1", Times.instant("2024-05-01") + " n=2");
    assertThat(result.filtered()).isEqualTo(1);
  }

  private static Ingested one(String schema, String value) {
    return Ingested.file(pipeline(JSON, schema), json("{'ts':1,'v':" + value + "}"));
  }
}
