package io.millrace.druid.expression;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.columns.Json;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FilterTest {
  private final FixedEvent event =
      new FixedEvent(Map.of("site", "weir", "litres", "1,200", "tags", List.of("dry", "cold")));

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
      true  | {'type':'selector','dimension':'tags','value':'cold'}
      true  | {'type':'bound','dimension':'litres','lower':'1000','ordering':'numeric'}
      true  | {'type':'equals','column':'litres','matchValueType':'LONG','matchValue':1200}
      true  | {'type':'regex','dimension':'site','pattern':'^we'}
      true  | {'type':'null','column':'missing'}
      false | {'type':'not','field':{'type':'equals','column':'missing','matchValueType':'LONG','matchValue':1}}
      false | {'type':'and','fields':[{'type':'true'},{'type':'expression','expression':'litres < 2'}]}
      """)
  void matches(boolean expected, String filter) {
    assertThat(Filter.parse(json(filter)).bind(event).get()).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
      {'dimension':'site'}                              | a filter needs a type
      {'type':'nearby'}                                 | unknown type "nearby"
      {'type':'regex','dimension':'site','pattern':'('} | Unclosed group
      """)
  void aBadFilterIsRefusedWithItsCause(String filter, String cause) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Filter.parse(json(filter)))
        .withMessageContaining(cause);
  }

  @Test
  void theValuesOfAnInAreNoTerms() {
    JsonNode filter =
        json(
            "{'type':'in','dimension':'site','values':["
                + "'mill',".repeat(2 * SizeLimits.MAX_TERMS)
                + "'weir']}");

    assertThat(Filter.parse(SizeLimits.checked(filter)).bind(event).get()).isTrue();
  }

  @Test
  void theTermsOfAllItsExpressionsCountTogether() {
    String each = "{'type':'expression','expression':'a == 1'},";

    assertThatIllegalArgumentException()
        .isThrownBy(
            () ->
                SizeLimits.checked(
                    json("{'type':'or','fields':[" + each.repeat(2_500) + "{'type':'true'}]}")))
        .withMessageStartingWith("has over 10,000 terms");
  }

  @Test
  void theDeepestFilterRunsAroundTheDeepestExpression() {
    int nots = SizeLimits.MAX_FILTER_DEPTH - 1;
    String expression =
        "abs(".repeat(SizeLimits.MAX_DEPTH) + "litres" + ")".repeat(SizeLimits.MAX_DEPTH);
    JsonNode filter =
        json(
            "{'type':'not','field':".repeat(nots)
                + "{'type':'expression','expression':'"
                + expression
                + "'}"
                + "}".repeat(nots));

    assertThat(Filter.parse(SizeLimits.checked(filter)).bind(event).get()).isFalse();
  }

  private static JsonNode json(String text) {
    return Json.read(text.replace('\'', '"').getBytes(UTF_8), JsonNode.class);
  }
}
