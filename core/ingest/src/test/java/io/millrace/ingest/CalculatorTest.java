package io.millrace.ingest;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.druid.expression.Arithmetic;
import io.millrace.druid.expression.Expression;
import io.millrace.event.Field;
import java.util.List;
import java.util.Map;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.statistics.Statistics;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CalculatorTest {
  @Property(tries = 5000)
  void whatItAnswersIsWhatDruidAnswers(
      @ForAll("formulas") String text, @ForAll("values") Object a, @ForAll("values") Object b) {
    Map<String, InputField> inputs = Map.of("a", input(a), "b", input(b));
    InputScope scope = new InputScope(inputs::get);
    Expression formula = Expression.parse(text);
    Arithmetic shape = formula.arithmetic().orElseThrow();
    Field answer = new Field("");

    boolean answered = Calculator.of(shape, inputs::get).fill(answer);
    if (answered) {
      assertThat(answer.value()).isEqualTo(formula.bind(scope).get());
    }
    Statistics.collect(answered);
    Statistics.coverage(seen -> seen.check(true).percentage(p -> p > 30.0));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"a % b", "-a", "a > 1", "max(a, b)", "cast(a, 'STRING')", "if(a, a, b) + 1"})
  void otherExpressionsAreLeftToDruid(String text) {
    assertThat(Expression.parse(text).arithmetic()).isEmpty();
  }

  @Provide
  Arbitrary<String> formulas() {
    Arbitrary<String> constants = Arbitraries.of("0", "3", "-7", "0.0", "2.5", "'4'");
    return Arbitraries.recursive(
        () -> Arbitraries.of("a", "b"),
        inner ->
            Arbitraries.oneOf(
                Combinators.combine(inner, Arbitraries.of("LONG", "DOUBLE", "double"))
                    .as("CAST(%s, '%s')"::formatted),
                Combinators.combine(
                        inner,
                        Arbitraries.of("+", "-", "*", "/"),
                        Arbitraries.oneOf(inner, constants))
                    .as("(%s %s %s)"::formatted)),
        0,
        3);
  }

  @Provide
  Arbitrary<Object> values() {
    return Arbitraries.oneOf(
        Arbitraries.longs(),
        Arbitraries.longs().between(-1_000_000, 1_000_000),
        Arbitraries.doubles().withSpecialValue(Double.NaN).withSpecialValue(-0.0),
        Arbitraries.doubles().between(-1e6, 1e6).map(String::valueOf),
        Arbitraries.strings().withChars("0019-+.e x").ofMaxLength(4),
        Arbitraries.of("-0", "-0.0", "0x1p3", "1e999", "-" + "0".repeat(19), true, List.of(1L)));
  }

  private static InputField input(Object value) {
    Field field = new Field("");
    field.set(value);
    return new InputField(field);
  }
}
