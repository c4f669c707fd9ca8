package io.millrace.columns;

/**
 * The decimal mark of the input that this thread is reading. It is kept by thread because Druid's
 * expressions and filters, which read text as numbers too, pass no context along.
 */
public final class DecimalMark {
  private static final ThreadLocal<Boolean> COMMA = ThreadLocal.withInitial(() -> false);

  private DecimalMark() {}

  public static boolean isComma() {
    return COMMA.get();
  }

  /** While it runs, {@link NumberText} reads a comma as the decimal mark. */
  public static void withComma(Runnable reading) {
    boolean before = COMMA.get();
    COMMA.set(true);
    try {
      reading.run();
    } finally {
      COMMA.set(before);
    }
  }
}
