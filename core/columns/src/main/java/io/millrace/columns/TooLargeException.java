package io.millrace.columns;

/** A column needs more memory than it was given. Fewer rows at a time will fit. */
public final class TooLargeException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public TooLargeException(String what) {
    super(what + " do not fit in memory");
  }
}
