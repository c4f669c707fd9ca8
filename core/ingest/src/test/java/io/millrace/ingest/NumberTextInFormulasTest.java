package io.millrace.ingest;

import static io.millrace.ingest.Ingested.CSV;
import static io.millrace.ingest.Ingested.JSON;
import static io.millrace.ingest.Ingested.json;
import static io.millrace.ingest.Ingested.pipeline;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.druid.expression.Expression;
import io.millrace.pipeline.Pipeline;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The number rule holds in filters and expressions as it does in a column. */
class NumberTextInFormulasTest {
  private static final String SUM =
      "'metricsSpec':[{'type':'doubleSum','name':'y','fieldName':'v'}]";

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{'type':'bound','dimension':'v','lower':'1000','ordering':'numeric'}",
        "{'type':'bound','dimension':'v','lower':'1000','ordering':{'type':'numeric'}}",
        "{'type':'not','field':{'type':'bound','dimension':'v','upper':'1000','ordering':'numeric'}}",
        "{'type':'range','column':'v','lower':1000,'matchValueType':'LONG'}",
        "{'type':'equals','column':'v','matchValue':1249.5,'matchValueType':'DOUBLE'}",
        "{'type':'inType','column':'v','values':[1249.5],'matchValueType':'DOUBLE'}",
        "{'type':'expression','expression':'v == 1249.5'}",
        "{'type':'expression','expression':'!(v != 1249.5)'}"
      })
  void aNumericFilterReadsTextAsAColumnDoes(String filter) {
    Pipeline filtering = pipeline(CSV, SUM + ",'transformSpec':{'filter':" + filter + "}");
    Pipeline aggregating =
        pipeline(
            CSV,
            "'metricsSpec':[{'type':'filtered','filter':%s,'aggregator':{'type':'count','name':'y'}}]"
                .formatted(filter));
    String points = "ts,v\n1,\"$1,249.50\"\n2,(5)\n3,n/a\n4,2000d\n";
    String commas = "ts;v\n1;1.249,50\n2;5,5\n3;n/a\n4;1.200\n";

    for (String file : List.of(points, commas)) {
      assertThat(Ingested.file(filtering, file).rows()).containsExactly("1 y=1249.5");
      assertThat(Ingested.file(filtering, file).rejects()).hasSize(1);
      assertThat(Ingested.file(aggregating, file).rows())
          .containsExactly("1 y=1", "2 y=0", "3 y=0");
    }
  }

  @Test
  void anotherFilterStillSeesTheFieldsText() {
    Pipeline both =
        pipeline(
            CSV,
            SUM
                + ",'transformSpec':{'filter':{'type':'and','fields':[{'type':'like','dimension':'v','pattern':'$%'},"
                + "{'type':'equals','column':'v','matchValue':30,'matchValueType':'LONG'}]}}");

    assertThat(Ingested.file(both, "ts,v\n1,$30.00\n2,30\n").rows()).containsExactly("1 y=30.0");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          long   | v + 0             | 1541815603606036481      | 1541815603606036481
          long   | v % 10            | 1541815603606036481      | 1
          long   | v / 10            | 1541815603606036481      | 154181560360603648
          long   | -v                | 1541815603606036481      | -1541815603606036481
          long   | floor(v)          | 1541815603606036481      | 1541815603606036481
          long   | v * 3000000001    | 3000000001               | 9000000006000000001
          long   | v == 9007199254740992 | 9007199254740993     | 0
          long   | v > 5             | 18446744073709551614     | 1
          double | v / 1000000000000 | 25000000000000000000     | 2.5E7
          double | v * 2             | 1e20                     | 2.0E20
          double | v / 2             | 7                        | 3.5
          double | v / w             | 7                        | 3.5
          double | v * w             | $30.00                   | 60.0
          double | -v                | (20.15)                  | 20.15
          double | round(v, 1)       | 1,249.54                 | 1249.5
          double | round(v, w)       | 1.2549                   | 1.25
          double | abs(v)            | -30                      | 30.0
          double | ceil(v)           | $1.5                     | 2.0
          double | sqrt(v)           | 16                       | 4.0
          double | greatest(v, w, 100) | 30                     | 100.0
          double | least(v, 100)     | 1,249.50                 | 100.0
          double | pow(v, 2)         | n/a                      |
          double | div(v, 2)         | n/a                      |
          double | min(v, 100)       | n/a                      |
          double | round(v, 1)       | n/a                      |
          double | -v                | n/a                      |
          double | v / 0.0           | 1                        |
          long   | v / 0             | 1                        |
          string | v + w             | 30                       | 302
          long   | strlen(v + w)     | 30                       | 3
          long   | concat(v, w)      | 30                       | 302
          double | v + `.` + w       | 30                       | 30.2
          long   | v > w             | 30                       | 1
          long   | v > `2`           | 100                      | 0
          """)
  void calculatesWithText(String type, String formula, String text, @Nullable String result) {
    assertThat(transformed(type, formula, "ts,v,w\n1,\"" + text + "\",2\n").rows())
        .containsExactly(result == null ? "1" : "1 y=" + result);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          long   | v % 10            | 18446744073709551614 | outside the range of a long
          long   | v + w * 1000      | 30d                  | "30d" is not a number
          long   | v * 10            | 1541815603606036481  | outside the range of a long
          double | cast(v, `DOUBLE`) | 1e999                | outside the range of a double
          double | abs(v)            | 30d                  | "30d" is not a number
          double | v + w             | 30                   | or use concat
          double | nvl(v + w, 0)     | 30                   | or use concat
          string | (v + w) * 2       | 30                   | or use concat
          string | v + w > 100       | 30                   | or use concat
          long   | v > w             | 100                  | cast them
          double | greatest(v, w)    | 100                  | cast them
          """)
  void rejectsWhatWouldBeWrong(String type, String formula, String text, String reason) {
    assertThat(transformed(type, formula, "ts,v,w\n1," + text + ",2\n").rejects())
        .singleElement()
        .asString()
        .contains(reason);
  }

  @ParameterizedTest
  @ValueSource(strings = {"v", "cast(trim(v), `DOUBLE`)", "nvl(v, 0) * 1", "cast(v, `DOUBLE`) + 0"})
  void theDecimalCommaHoldsBehindATransform(String formula) {
    Ingested result = transformed("double", formula, "ts;v\n1;5,5\n2;1.200\n3;0.125\n4;-1.200\n");

    assertThat(result.rows()).containsExactly("1 y=5.5", "3 y=0.125");
    assertThat(result.rejects()).hasSize(2).allMatch(each -> each.contains("thousands mark"));
  }

  @Test
  void aMetricDoesNotCalculateWithJoinedNumbers() {
    Pipeline doubling =
        pipeline(
            CSV,
            "'transformSpec':{'transforms':[{'type':'expression','name':'s','expression':'v + w'}]},"
                + "'metricsSpec':[{'type':'doubleSum','name':'y','expression':'s * 2'}]");

    assertThat(Ingested.file(doubling, "ts,v,w\n1,30,2\n").rejects())
        .singleElement()
        .asString()
        .contains("or use concat");
  }

  @Test
  void eachRecordHasItsOwnDecimalMark() {
    Pipeline doubling = transforming("double", "v * 2");

    assertThat(Ingested.records(doubling, "ts,v\n1,1.200", "ts;v\n2;1.200", "ts,v\n3,1.200").rows())
        .containsExactly("1 y=2.4", "3 y=2.4");
  }

  @ParameterizedTest
  @ValueSource(strings = {"NaN", "Infinity", "-Infinity"})
  void whatPythonWritesForNoNumberIsNull(String word) {
    String events = json("{'ts':1,'v':" + word + "}\n{'ts':2,'v':3}\n");

    assertThat(Ingested.file(pipeline(JSON, SUM), events).rows()).containsExactly("1", "2 y=3.0");
  }

  @ParameterizedTest
  @ValueSource(strings = {"v / 0.0", "(v - 1) / 0.0"})
  void anAutoColumnHoldsOnlyFiniteNumbers(String formula) {
    assertThat(transformed("auto", formula, "ts,v\n1,1\n").rows()).containsExactly("1");
  }

  @Test
  void aLiteralPastALongIsRefusedInPlainWords() {
    assertThatThrownBy(() -> Expression.parse("v == 18446744073709551614"))
        .hasMessageStartingWith("18446744073709551614 is outside the range of a long");
    assertThatThrownBy(
            () ->
                pipeline(
                    CSV,
                    "'transformSpec':{'filter':{'type':'expression','expression':'v > 18446744073709551614'}}"))
        .hasMessageContaining("18446744073709551614 is outside the range of a long");
    assertThat(Expression.parse("v == -9223372036854775808").inputs()).containsExactly("v");
  }

  private static Ingested transformed(String type, String formula, String file) {
    return Ingested.file(transforming(type, formula), file);
  }

  private static Pipeline transforming(String type, String formula) {
    return pipeline(
        CSV,
        "'dimensionsSpec':{'dimensions':[{'type':'%s','name':'y'}]},".formatted(type)
            + "'transformSpec':{'transforms':[{'type':'expression','name':'y','expression':'%s'}]}"
                .formatted(formula));
  }
}
