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
      assertRefused(
          "'transforms':[{'type':'expression','name':'b','expression':'%s'}]".formatted(text),
          "transforms[0].expression");
      assertRefused(
          "'filter':{'type':'not','field':{'type':'expression','expression':'%s'}}".formatted(text),
          "filter");
    }
  }

  private static void assertRefused(String transformSpec, String path) {
    assertThatThrownBy(() -> CompiledSpec.read(spec(transformSpec), Path.of("")))
        .isInstanceOf(SpecException.class)
        .hasMessageContainingAll(path, "nests over 1,000");
  }

  private static String spec(String transformSpec) {
    return Ingested.spec(
        Ingested.JSON,
        "'dimensionsSpec':{'dimensions':['a']},'transformSpec':{%s}".formatted(transformSpec));
  }
}
