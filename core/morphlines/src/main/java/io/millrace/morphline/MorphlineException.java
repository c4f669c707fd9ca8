package io.millrace.morphline;

/** A config is refused. The message starts with the file and line, where there are any. */
public final class MorphlineException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public MorphlineException(String message) {
    super(message);
  }

  public MorphlineException(String message, Throwable cause) {
    super(message, cause);
  }
}
