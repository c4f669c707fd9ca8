package io.millrace.format.csv;

import com.google.common.base.CharMatcher;
import io.millrace.columns.NumberText;
import io.millrace.event.BadEventException;
import io.millrace.event.Field;
import java.math.BigDecimal;

/**
 * Numbers in a file that turned out to be separated by semicolons. Spreadsheets save such files
 * where the comma is the decimal mark, and there a point may stand between thousands.
 */
public final class CommaDecimals {
  private CommaDecimals() {}

  /**
   * Respells a number with a decimal point, for a reader that will not know the file's mark.
   * Rejects one that could be read both ways.
   */
  public static void respell(Field field) {
    try {
      BigDecimal number = NumberText.readDecimalComma(field.text());
      // Plain digits may be a code, whose leading zeros matter.
      if (number != null && !CharMatcher.inRange('0', '9').matchesAllOf(field.text())) {
        field.set(number.toPlainString());
      }
    } catch (NumberFormatException e) {
      throw BadEventException.notANumber(field.text(), field.name(), e.getMessage());
    }
  }
}
