package io.millrace.druid.expression;

import static java.util.Map.entry;

import com.google.common.collect.ImmutableMap;
import com.google.common.math.LongMath;
import com.google.common.primitives.Ints;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.function.LongBinaryOperator;

/** Those of Druid's operations on longs that can leave the range of a long. */
final class LongOperations {
  /** Each throws {@link ArithmeticException} where Druid's would wrap. A lone operand is second. */
  static final ImmutableMap<String, LongBinaryOperator> EXACT =
      ImmutableMap.ofEntries(
          entry("+", Math::addExact),
          entry(CheckedOperation.SUM, Math::addExact),
          entry("-", Math::subtractExact),
          entry("*", Math::multiplyExact),
          entry("/", LongOperations::negateIfDivisorDoes),
          entry("div", LongOperations::negateIfDivisorDoes),
          entry("safe_divide", LongOperations::negateIfDivisorDoes),
          entry("^", (base, power) -> LongMath.checkedPow(base, Ints.saturatedCast(power))),
          entry("abs", (zero, value) -> Math.absExact(value)),
          entry("round", LongOperations::round),
          entry("bitwiseshiftleft", LongOperations::shiftLeft),
          entry("bitwiseshiftright", (value, bits) -> value >> shift(bits)));

  private LongOperations() {}

  private static long negateIfDivisorDoes(long dividend, long divisor) {
    return divisor == -1 ? Math.negateExact(dividend) : dividend;
  }

  private static long round(long value, long places) {
    return places >= 0
        ? value
        : BigDecimal.valueOf(value)
            .setScale((int) Math.max(places, -Long.SIZE), RoundingMode.HALF_UP)
            .longValueExact();
  }

  private static long shiftLeft(long value, long bits) {
    long shifted = value << shift(bits);
    if (shifted >> bits != value) {
      throw new ArithmeticException();
    }
    return shifted;
  }

  /** Java would shift by 64 as by 0. */
  private static int shift(long bits) {
    if (bits < 0 || bits >= Long.SIZE) {
      throw new ArithmeticException();
    }
    return (int) bits;
  }
}
