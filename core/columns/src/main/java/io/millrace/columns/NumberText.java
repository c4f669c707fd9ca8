package io.millrace.columns;

import java.math.BigDecimal;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The one rule by which text is a number, wherever a number is due.
 *
 * <p>The message of a {@link NumberFormatException} from here goes on from the text's name, as in
 * "30d" <i>is not a number</i>.
 */
public final class NumberText {
  /** With the exponent's three digits, this bounds the cost of exact arithmetic. */
  private static final int MAX_LENGTH = 2_000;

  /** Fractions and superscripts count, so that "½" is not taken for a word. */
  private static final Pattern DIGIT = Pattern.compile("[\\p{Nd}\\p{No}]");

  /** Digits among a sign, a currency sign and brackets, of which a number has one each at most. */
  private static final Pattern DRESSED =
      Pattern.compile(
          "(?<before>[-+(\\p{Sc} ]*+)(?<digits>[\\d.][\\d., ]*+(?:[eE][-+]?\\d+)?)(?<after>[)\\p{Sc} ]*+)");

  private static final Pattern DRESS =
      Pattern.compile("[-+]?\\$?|\\$[-+]|\\(\\$?\\)|\\$\\(\\)|\\(\\)\\$");

  /** Cents are left out, since 50¢ may stand among dollars. */
  private static final Pattern CURRENCY = Pattern.compile("[\\p{Sc}&&[^¢￠]]");

  private static final Pattern POINT =
      Pattern.compile("((\\d+|[1-9]\\d{0,2}(,\\d{3})++)(\\.\\d*)?|\\.\\d+)([eE][-+]?0*\\d{1,3})?");
  private static final Pattern COMMA =
      Pattern.compile("\\d+(,\\d+)?([eE][-+]?0*\\d{1,3})?|[1-9]\\d{0,2}([. ]\\d{3})++(,\\d+)?");
  private static final Pattern EITHER = Pattern.compile("[1-9]\\d{0,2}[.,]\\d{3}");

  private NumberText() {}

  /** By the {@link DecimalMark}. Null if the text has no digit; throws if it is no number. */
  public static @Nullable BigDecimal read(String text) {
    if (isPlain(text)) {
      return new BigDecimal(text);
    }
    if (!hasDigit(text)) {
      return null;
    }
    BigDecimal withComma = DecimalMark.isComma() ? readDecimalComma(text) : null;
    if (withComma != null) {
      return withComma;
    }
    Parts parts = Parts.of(text);
    if (parts != null && POINT.matcher(parts.digits).matches()) {
      return parts.signed(parts.digits.replace(",", ""));
    }
    throw new NumberFormatException(
        parts != null && parts.digits.contains(",") && COMMA.matcher(parts.digits).matches()
            ? "seems to have a decimal comma; write it with a point"
            : "is not a number");
  }

  /**
   * The number, where the comma may be the decimal mark, and points or spaces may group threes.
   * Null if the text is not spelt that way, and so is left to {@link #read}. Throws if it could be
   * read both ways.
   */
  public static @Nullable BigDecimal readDecimalComma(String text) {
    Parts parts = Parts.of(text);
    if (parts == null || !COMMA.matcher(parts.digits).matches()) {
      return null;
    }
    if (EITHER.matcher(parts.digits).matches()) {
      throw new NumberFormatException(
          "may have a decimal or a thousands mark; if points are decimal here, use the tsv format with the delimiter \";\"");
    }
    return parts.signed(parts.digits.replace(".", "").replace(" ", "").replace(',', '.'));
  }

  /** Whether it is spelt as a number, even one that could be read both ways. */
  public static boolean looksLikeNumber(String text) {
    if (isPlain(text)) {
      return true;
    }
    Parts parts = hasDigit(text) ? Parts.of(text) : null;
    return parts != null
        && (POINT.matcher(parts.digits).matches()
            || (DecimalMark.isComma() && COMMA.matcher(parts.digits).matches()));
  }

  /** Whether its one mark could be either, as in 1.200 where the comma is the decimal mark. */
  public static boolean isAmbiguous(String text) {
    Parts parts = DecimalMark.isComma() ? Parts.of(text) : null;
    return parts != null && EITHER.matcher(parts.digits).matches();
  }

  public static boolean hasDigit(String text) {
    return DIGIT.matcher(text).find();
  }

  /** Whether it has ASCII digits and no more than a minus and a point, which all read alike. */
  public static boolean isPlain(String text) {
    int digits = 0;
    int point = text.indexOf('.');
    for (int at = text.startsWith("-") ? 1 : 0; at < text.length(); at++) {
      if (text.charAt(at) >= '0' && text.charAt(at) <= '9') {
        digits++;
      } else if (at != point) {
        return false;
      }
    }
    return digits > 0 && text.length() <= MAX_LENGTH && !mayGroup(point, text.length());
  }

  /** Whether a point at this index of a text of this length may stand between thousands. */
  public static boolean mayGroup(int point, int length) {
    return point > 0
        && length - point == ".000".length()
        && length <= "-000.000".length()
        && DecimalMark.isComma();
  }

  /** A number's sign, and its digits with the marks between them, in ASCII. */
  private record Parts(boolean negative, String digits) {
    static @Nullable Parts of(String text) {
      if (text.length() > MAX_LENGTH) {
        return null;
      }
      StringBuilder ascii = new StringBuilder();
      text.codePoints()
          // Right-to-left text puts invisible marks around a number.
          .filter(each -> Character.getType(each) != Character.FORMAT)
          .forEach(each -> ascii.appendCodePoint(toAscii(each)));
      Matcher parts = DRESSED.matcher(ascii);
      if (!parts.matches()) {
        return null;
      }
      String before = parts.group("before");
      String dress = CURRENCY.matcher(before + parts.group("after")).replaceAll("\\$");
      return DRESS.matcher(dress.replace(" ", "")).matches()
          ? new Parts(before.contains("-") || before.contains("("), parts.group("digits").strip())
          : null;
    }

    BigDecimal signed(String plain) {
      return new BigDecimal(negative ? "-" + plain : plain);
    }

    private static int toAscii(int character) {
      if (Character.isDigit(character)) {
        return '0' + Character.digit(character, 10);
      }
      if (Character.isWhitespace(character) || Character.isSpaceChar(character)) {
        return ' ';
      }
      return switch (character) {
        case '−', '‐', '‑', '‒', '–', '﹣', '－' -> '-';
        case '＋', '﹢' -> '+';
        case '．', '٫' -> '.';
        case '，', '٬' -> ',';
        case '（' -> '(';
        case '）' -> ')';
        default -> character;
      };
    }
  }
}
