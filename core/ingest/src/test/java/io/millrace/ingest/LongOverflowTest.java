package io.millrace.ingest;

import static io.millrace.ingest.Ingested.JSON;
import static io.millrace.ingest.Ingested.json;
import static io.millrace.ingest.Ingested.pipeline;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LongOverflowTest {
  private static final String SMALL = "{'ts':1,'most':6,'least':-6,'real':6.5,'text':'6'}";
  private static final String LARGE =
      "{'ts':2,'most':9223372036854775807,'least':-9223372036854775808,'real':1e19,'text':'9223372036854775808'}";

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          most + 1                                          | 7
          least - 1                                         | -7
          most * 2                                          | 12
          nvl(most, 0) * 2 / 4                              | 3
          least / -1                                        | 6
          -least                                            | 6
          most ^ 2                                          | 36
          ABS(least)                                        | 6
          div(least, -1)                                    | 6
          div(real, 1)                                      | 6
          safe_divide(least, -1)                            | 6
          round(most, -1)                                   | 10
          bitwiseShiftLeft(most, 1)                         | 12
          bitwiseShiftRight(64, most)                       | 1
          bitwiseAnd(real, 2)                               | 2
          cast(real, `LONG`)                                | 6
          cast(text, `LONG`)                                | 6
          array_offset(cast(array(real), `ARRAY<LONG>`), 0) | 6
          fold((x, sum) -> sum + x, array(most, most), 0)   | 12
          timestamp_shift(0, `PT1S`, most)                  | 6000
          """)
  void anExpressionThatPassesALongRejectsItsEvent(String expression, String small) {
    Ingested result =
        ingest(
            "'dimensionsSpec':{'dimensions':['v']},'transformSpec':{'transforms':[{'name':'v','expression':'%s'}]}"
                .formatted(expression));

    assertThat(result.rows()).containsExactly("1 v=" + small);
    assertThat(result.rejects()).singleElement().asString().contains("outside the range");
  }

  @Test
  void soDoesAFiltersAndAMetrics() {
    assertThat(
            ingest(
                    "'transformSpec':{'filter':{'type':'not','field':{'type':'expression','expression':'most + 1 < 0'}}}")
                .rejects())
        .hasSize(1);
    assertThat(
            ingest("'metricsSpec':[{'type':'longSum','name':'m','expression':'most + 1'}]")
                .rejects())
        .hasSize(1);
  }

  @Test
  void whatJustFitsIsStored() {
    Ingested result =
        ingest(
            "'dimensionsSpec':{'dimensions':['v']},'transformSpec':{'transforms':[{'name':'v','expression':'max(-most - 1, -9223372036854775808)'}]}");

    assertThat(result.rows()).containsExactly("1 v=-7", "2 v=" + Long.MIN_VALUE);
  }

  private static Ingested ingest(String schema) {
    return Ingested.file(pipeline(JSON, schema), json(SMALL + LARGE));
  }
}
