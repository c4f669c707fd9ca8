package io.millrace.ingest;

import static io.millrace.ingest.Ingested.CSV;
import static io.millrace.ingest.Ingested.JSON;
import static io.millrace.ingest.Ingested.json;
import static io.millrace.ingest.Ingested.pipeline;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.millrace.pipeline.Cast;
import java.math.BigDecimal;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class NumberRuleTest {
  /** Each way in which the field v becomes the double column n, or v itself. */
  private static final List<String> SCHEMAS =
      List.of(
          "'dimensionsSpec':{'dimensions':[{'type':'double','name':'v'}]}",
          "'metricsSpec':[{'type':'doubleSum','name':'v','fieldName':'v'}]",
          "'metricsSpec':[{'type':'doubleMax','name':'v','expression':'v'}]",
          "'metricsSpec':[{'type':'doubleSum','name':'v','expression':'v * 1'}]",
          "'metricsSpec':[{'type':'doubleSum','name':'v','expression':'cast(v, `DOUBLE`)'}]",
          "'dimensionsSpec':{'dimensions':[{'type':'auto','name':'v','castToType':'DOUBLE'}]}");

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          1,249.50     | 1249.5
          -1,234,567   | -1234567
          (20.15)      | -20.15
          $30.00       | 30
          -$1,000      | -1000
          $-5          | -5
          ($5.25)      | -5.25
          $ (5.25)     | -5.25
          30.5 €       | 30.5
          −7.5         | -7.5
          １２．５     | 12.5
          ١٢٫٥         | 12.5
          +.5          | 0.5
          1.5E3        | 1500
          """)
  void readsNumbersAsPeopleWriteThem(String text, double number) {
    for (String schema : SCHEMAS) {
      assertThat(fromJson(schema, "'" + text + "'").rows())
          .as(schema)
          .containsExactly("1 v=" + number);
      assertThat(fromCsv(CSV, schema, ",", text).rows())
          .as(schema)
          .containsExactly("1 v=" + number);
    }
    assertThat(Cast.number(text)).isEqualByComparingTo(BigDecimal.valueOf(number));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "0,125",
        "1,5",
        "1,23,456",
        "1234,567",
        "30d",
        "1f",
        "0x1p3",
        "12%",
        "1 000",
        "1.2.3",
        "(-5)",
        "(5",
        "5-",
        "$5€",
        "50¢",
        "USD 5",
        "½",
        "2²",
        "1e",
        "1e99999999"
      })
  void rejectsOtherTextWithADigit(String text) {
    for (String schema : SCHEMAS) {
      assertThat(fromJson(schema, "'" + text + "'").rejects())
          .as(schema)
          .singleElement()
          .asString()
          .contains(text);
    }
    assertThatIllegalArgumentException().isThrownBy(() -> Cast.number(text));
  }

  @ParameterizedTest
  @ValueSource(strings = {"n/a", "-", "$", "NaN", "Infinity", "."})
  void textWithNoDigitIsNull(String text) {
    for (String schema : SCHEMAS) {
      assertThat(fromJson(schema, "'" + text + "'").rows()).as(schema).containsExactly("1");
    }
    assertThat(fromJson(SCHEMAS.get(1), "'" + text + "'").nulled())
        .containsExactly(new NulledCount("v", 1, text));
  }

  @ParameterizedTest
  @ValueSource(strings = {"doubleSum", "floatMin", "longSum"})
  void aComputedNanIsNull(String type) {
    String schema = "'metricsSpec':[{'type':'%s','name':'m','expression':'v / v'}]".formatted(type);

    assertThat(fromJson(schema, "0.0").rows()).containsExactly("1");
    assertThat(fromJson(schema, "0.0").nulled()).containsExactly(new NulledCount("m", 1, "NaN"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          double | 1e999   | outside the range of double
          float  | 1e39    | outside the range of float
          float  | '1e39'  | outside the range of float
          long   | [1,2]   | is not a number
          double | {'a':1} | is not a number
          double | '1,5'   | decimal comma
          """)
  void namesWhyAValueDoesNotFit(String type, String value, String reason) {
    String schema = "'dimensionsSpec':{'dimensions':[{'type':'%s','name':'v'}]}".formatted(type);

    assertThat(fromJson(schema, value).rejects()).singleElement().asString().contains(reason);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          0,125      | 0.125
          (20,15)    | -20.15
          1.249,50 € | 1249.5
          1 249,50   | 1249.5
          −5,5       | -5.5
          1.5        | 1.5
          0.125      | 0.125
          1,249.50   | 1249.5
          1,200      |
          €1.200     |
          (1,200)    |
          """)
  void aFileFoundToUseSemicolonsHasDecimalCommas(String text, Double number) {
    for (String format : List.of(CSV, CSV.replace("}", ",'tryParseNumbers':true}"))) {
      for (String schema : SCHEMAS) {
        assertThat(fromCsv(format, schema, ";", text).rows())
            .as(schema)
            .isEqualTo(number == null ? List.of() : List.of("1 v=" + number));
      }
    }
  }

  @Test
  void aCastColumnCountsACutAndRejectsAList() {
    String schema = SCHEMAS.get(5).replace("DOUBLE", "LONG");

    assertThat(fromJson(schema, "'$7.90'").rows()).containsExactly("1 v=7");
    assertThat(fromJson(schema, "'$7.90'").nulled())
        .containsExactly(new NulledCount("v", 1, "$7.90", true));
    assertThat(fromJson(schema, "[1,2]").rejects()).hasSize(1);
    assertThat(fromJson(schema, "1e19").rejects()).hasSize(1);
  }

  @Test
  void tryParseNumbersLeavesTextThatOnlyJavaTakesForANumber() {
    String format = CSV.replace("}", ",'tryParseNumbers':true}");
    String schema = "'dimensionsSpec':{'dimensions':['v']}";

    for (String text : List.of("30d", "0x1p3", "12345678901234567890", "1e999")) {
      assertThat(fromCsv(format, schema, ",", text).rows()).containsExactly("1 v=" + text);
    }
    assertThat(fromCsv(format, schema, ",", "1.50").rows()).containsExactly("1 v=1.5");
  }

  @Test
  void anExpressionComparesTextAsItsNumber() {
    String schema =
        "'dimensionsSpec':{'dimensions':['v']},'transformSpec':{'filter':{'type':'expression','expression':'v > 1000'}}";

    assertThat(fromJson(schema, "'$1,200'").rows()).containsExactly("1 v=$1,200");
    assertThat(fromJson(schema, "'$200'").filtered()).isEqualTo(1);
    assertThat(fromJson(schema, "'2000d'").rejects()).hasSize(1);
  }

  private static Ingested fromJson(String schema, String value) {
    return Ingested.file(pipeline(JSON, schema), json("{'ts':1,'v':" + value + "}"));
  }

  private static Ingested fromCsv(String format, String schema, String separator, String text) {
    return Ingested.file(
        pipeline(format, schema), "ts" + separator + "v\n1" + separator + "\"" + text + "\"\n");
  }
}
