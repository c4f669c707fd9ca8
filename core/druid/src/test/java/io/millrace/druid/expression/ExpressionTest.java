package io.millrace.druid.expression;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Map;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ExpressionTest {
  private final FixedEvent event =
      new FixedEvent(
          Map.of(
              "n", 7L, "seven", "7", "price", "$1,200.50", "big", Long.MAX_VALUE, "site", "weir"));

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
      n / 2                                      | 3
      seven / 2                                  | 3.5
      cast(price, 'DOUBLE') + n                  | 1207.5
      seven + seven                              | 77
      nvl(missing, upper(site))                  | WEIR
      regexp_replace(site, 'e.', concat('', n))  | w7r
      fold((x, sum) -> sum + x * n, [1, 2], 0)   | 21
      """)
  void evaluates(String text, String result) {
    assertThat(Expression.parse(text).bind(event).get()).hasToString(result);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
      big + n                    | outside the range of a long
      cast(big * 2.0, 'LONG')    | outside the range of a long
      concat(n, 'd') * n         | "7d" is not a number
      (seven + seven + seven) * n | joins the texts
      """)
  void failsWhereDruidWouldBeSilentlyWrong(String text, String cause) {
    assertThatThrownBy(Expression.parse(text).bind(event)::get).hasStackTraceContaining(cause);
  }

  @Test
  void aNumericColumnTakesNoJoinedNumbersUnlessALiteralAsksForThem() {
    assertThatThrownBy(Expression.parse("seven + seven").forNumericColumn().bind(event)::get)
        .hasMessageContaining("joins the texts");
    assertThat(Expression.parse("seven + '0' + seven").forNumericColumn().bind(event).get())
        .isEqualTo("707");
  }

  @Test
  void onlyTheLargestPartsThatReadOneFieldAreRemembered() {
    Supplier<Object> result =
        Expression.parse("concat(upper(trim(site)), n, strlen(seven) + 1)").bind(event);

    assertThat(event.remembered).containsExactly("site", "seven");
    assertThat(result.get()).isEqualTo("WEIR72");
  }

  @Test
  void nestedRegularExpressionsEvaluateTheirTextOnce() {
    Expression.parse("regexp_replace(site, 'w', 'w')").bind(event).get();
    int readsOfOne = event.reads;
    String nested = "regexp_replace(".repeat(12) + "site" + ", 'w', 'w')".repeat(12);

    assertThat(Expression.parse(nested).bind(event).get()).isEqualTo("weir");
    assertThat(event.reads).isEqualTo(2 * readsOfOne);
  }

  @Test
  void arithmeticIsKnownByItsShape() {
    assertThat(Expression.parse("cast(a, 'long') * (2 + 3)").arithmetic())
        .contains(
            new Arithmetic.Operation(
                new Arithmetic.Cast(new Arithmetic.Named("a"), true),
                '*',
                new Arithmetic.Constant(5L)));
    assertThat(Expression.parse("max(a + 1, b) + 1").arithmetic()).isEmpty();
  }

  @Test
  void theLimitsCountTermsAndDepthExactly() {
    String widest = "concat(" + "a, ".repeat(SizeLimits.MAX_TERMS - 2) + "a)";
    String deepest = "a" + " + a".repeat(SizeLimits.MAX_DEPTH);

    assertThat(SizeLimits.checked(widest)).isEqualTo(widest);
    assertThat(SizeLimits.checked(deepest)).isEqualTo(deepest);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> SizeLimits.checked("-" + widest))
        .withMessageStartingWith("has over 10,000 terms");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> SizeLimits.checked(deepest + " + a"))
        .withMessageStartingWith("nests over 1,000");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> SizeLimits.checked("!".repeat(9_000) + "a"))
        .withMessageStartingWith("nests over 1,000");
  }
}
