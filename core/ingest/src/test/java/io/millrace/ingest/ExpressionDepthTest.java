package io.millrace.ingest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.dialect.CompiledSpec;
import io.millrace.spec.SpecException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ExpressionDepthTest {
  @Test
  void aFilterOfAThousandTermsRuns() {
    String terms =
        IntStream.range(0, 1_000)
            .mapToObj(value -> "a == " + value)
            .collect(Collectors.joining(" || "));

    Ingested result =
        Ingested.file(
            CompiledSpec.read(
                    spec("'filter':{'type':'expression','expression':'%s'}".formatted(terms)),
                    Path.of(""))
                .pipeline(),
            Ingested.json("{'ts':1,'a':999}\n{'ts':2,'a':1000}"));

    assertThat(result.rejects()).isEmpty();
    assertThat(result.rows()).singleElement().asString().endsWith("a=999");
  }

  @ParameterizedTest
  @ValueSource(ints = {1_001, 3_000, 100_000})
  void aDeeperExpressionIsRefusedByItsPath(int depth) {
    for (String text :
        List.of("a" + " + a".repeat(depth), "(".repeat(depth) + "a" + ")".repeat(depth))) {
      String cause =
          depth > 10_000 && text.contains("+") ? "has over 10,000 terms" : "nests over 1,000";
      assertRefused(
          "'transforms':[{'type':'expression','name':'b','expression':'%s'}]".formatted(text),
          "transforms[0].expression",
          cause);
      assertRefused(
          "'filter':{'type':'not','field':{'type':'expression','expression':'%s'}}".formatted(text),
          "filter",
          cause);
    }
  }

  @Test
  void aTransformOfAThousandTermsRuns() {
    String sum = "a" + " + b".repeat(999);
    String choice = "if(a == b, b, ".repeat(998) + "a" + ")".repeat(998);
    Ingested result =
        Ingested.file(
            CompiledSpec.read(
                    Ingested.spec(
                        Ingested.JSON,
"""
'dimensionsSpec':{'dimensions':['sum','choice']},'transformSpec':{'transforms':[
{'name':'sum','expression':'%s'},{'name':'choice','expression':'%s'}]}"""
                            .formatted(sum, choice)),
                    Path.of(""))
                .pipeline(),
            Ingested.json("{'ts':1,'a':7,'b':2}\n{'ts':2,'a':'7','b':2}"));

    assertThat(result.rows())
        .hasSize(2)
        .allSatisfy(row -> assertThat(row).contains("sum=2005", "choice=7"));
  }

  @Test
  void aFilterOfTwoThousandFieldsRuns() {
    Ingested result =
        Ingested.file(
            CompiledSpec.read(spec(anyOf(2_000)), Path.of("")).pipeline(),
            Ingested.json("{'ts':1,'a':1999}\n{'ts':2,'a':2000}"));

    assertThat(result.rows()).singleElement().asString().endsWith("a=1999");
  }

  @Test
  void aLargerOrDeeperFilterIsRefusedByItsPath() {
    assertRefused(anyOf(10_000), "transformSpec.filter", "has over 10,000 terms");
    assertRefused(
        "'filter':" + "{'type':'not','field':".repeat(900) + "{'type':'true'}" + "}".repeat(900),
        "transformSpec.filter",
        "nests over 200 filters");
  }

  @ParameterizedTest
  @ValueSource(strings = {"initialValue", "fold", "combine"})
  void eachExpressionOfAnAggregatorIsLimited(String key) {
    String metrics =
        "'metricsSpec':[{'type':'expression','name':'m','fields':['a'],'initialValue':'0','fold':'0','combine':'0'}]"
            .replace(key + "':'0", key + "':'0" + " + 1".repeat(3_000));

    assertThatThrownBy(() -> CompiledSpec.read(Ingested.spec(Ingested.JSON, metrics), Path.of("")))
        .isInstanceOf(SpecException.class)
        .hasMessageContainingAll("metricsSpec[0]." + key, "nests over 1,000");
  }

  private static String anyOf(int values) {
    return IntStream.range(0, values)
        .mapToObj("{'type':'selector','dimension':'a','value':'%d'}"::formatted)
        .collect(Collectors.joining(",", "'filter':{'type':'or','fields':[", "]}"));
  }

  private static void assertRefused(String transformSpec, String path, String cause) {
    assertThatThrownBy(() -> CompiledSpec.read(spec(transformSpec), Path.of("")))
        .isInstanceOf(SpecException.class)
        .hasMessageContainingAll(path, cause);
  }

  private static String spec(String transformSpec) {
    return Ingested.spec(
        Ingested.JSON,
        "'dimensionsSpec':{'dimensions':['a']},'transformSpec':{%s}".formatted(transformSpec));
  }
}
