package io.millrace.ingest;

import static io.millrace.ingest.Ingested.JSON;
import static io.millrace.ingest.Ingested.json;
import static io.millrace.ingest.Ingested.pipeline;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.pipeline.Pipeline;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Many of Druid's dependencies are left out. This runs each family of filter and function without
 * them.
 */
class DruidLanguageTest {
  private static final String EVENTS =
      json(
          "{'ts':1,'s':'1.10','n':10,'ip':'10.1.2.3','tags':['x','y']} {'ts':2,'s':'1.9','n':9,'ip':'::1','tags':['z']}");

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{'type':'selector','dimension':'tags','value':'y'}",
        "{'type':'in','dimension':'n','values':['10']}",
        "{'type':'inType','column':'n','matchValueType':'LONG','values':[10]}",
        "{'type':'equals','column':'n','matchValueType':'LONG','matchValue':10}",
        "{'type':'range','column':'n','matchValueType':'DOUBLE','lower':9.5}",
        "{'type':'bound','dimension':'s','upper':'1.5'}",
        "{'type':'bound','dimension':'s','upper':'1.5','ordering':'numeric'}",
        "{'type':'bound','dimension':'s','lower':'1.10','ordering':'version'}",
        "{'type':'bound','dimension':'s','lower':'1.10','ordering':'alphanumeric'}",
        "{'type':'like','dimension':'s','pattern':'%0'}",
        "{'type':'regex','dimension':'ip','pattern':'^10'}",
        "{'type':'search','dimension':'s','query':{'type':'contains','value':'10'}}",
        "{'type':'interval','dimension':'__time','intervals':['1970/1970-01-01T00:00:00.002Z']}",
        "{'type':'arrayContainsElement','column':'tags','elementMatchValueType':'STRING','elementMatchValue':'x'}",
        "{'type':'selector','dimension':'ip','value':'10','extractionFn':{'type':'substring','index':0,'length':2}}",
        "{'type':'and','fields':[{'type':'not','field':{'type':'null','column':'s'}},{'type':'expression','expression':'n > 9'}]}"
      })
  void filterKeepsOnlyTheFirstEvent(String filter) {
    Pipeline pipeline =
        pipeline(
            JSON,
            "'dimensionsSpec':{'dimensions':['n']},'transformSpec':{'filter':" + filter + "}");

    assertThat(Ingested.file(pipeline, EVENTS).rows()).containsExactly("1 n=10");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          timestamp_format(__time, `yyyy HH`, `Asia/Seoul`)        | 1970 09
          timestamp_extract(timestamp_shift(__time, `P1Y`, n), `YEAR`) | 1980
          ipv4_match(ip, `10.0.0.0/8`)                             | 1
          ipv6_match(`::1`, `::/64`)                               | 1
          regexp_replace(s, `1`, `2`)                              | 2.20
          json_value(parse_json(concat(`[`, n, `]`)), `$[0]`)      | 10
          array_to_string(map((tag) -> concat(tag, n), tags), `+`) | x10+y10
          format(`%03d`, n)                                        | 010
          human_readable_binary_byte_format(n)                     | 10 B
          case_searched(n > 9, lpad(s, 5, `0`), null)              | 01.10
          """)
  void evaluates(String expression, String value) {
    Pipeline pipeline =
        pipeline(
            JSON,
            "'dimensionsSpec':{'dimensions':['v']},'transformSpec':{'transforms':[{'name':'v','expression':'"
                + expression
                + "'}]}");

    assertThat(Ingested.file(pipeline, EVENTS).rows()).first().isEqualTo("1 v=" + value);
  }
}
