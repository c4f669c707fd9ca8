package io.millrace.druid.time;

import com.google.common.math.LongMath;
import io.millrace.columns.NumberText;
import java.math.BigDecimal;
import java.util.regex.Pattern;

/** A count of some unit since 1970. */
enum EpochFormat implements TimeFormat {
  POSIX(3),
  RUBY(3),
  MILLIS(0),
  MICRO(-3),
  NANO(-6);

  /** Only Ruby's time is a float. Elsewhere an exponent means that a spreadsheet cut digits off. */
  private static final Pattern FLOAT = Pattern.compile("-?\\d(\\.\\d{1,30})?[eE][-+]?\\d{1,2}");

  /** One unit is ten to this power of milliseconds. */
  private final int exponent;

  EpochFormat(int exponent) {
    this.exponent = exponent;
  }

  @Override
  public long read(long number) {
    return TimeFormat.inYears(
        switch (this) {
          case POSIX, RUBY -> LongMath.saturatedMultiply(number, 1_000);
          case MILLIS -> number;
          case MICRO -> number / 1_000;
          case NANO -> number / 1_000_000;
        });
  }

  @Override
  public long readBare(String text) {
    if (!NumberText.isPlain(text.startsWith("+") ? text.substring(1) : text)
        && !(this == RUBY && FLOAT.matcher(text).matches())) {
      throw BadTimeException.ofAnotherShape(text);
    }
    BigDecimal millis = new BigDecimal(text).movePointRight(exponent);
    if (millis.toBigInteger().bitLength() >= Long.SIZE) {
      throw TimeFormat.outsideYears();
    }
    return TimeFormat.inYears(millis.longValue());
  }
}
