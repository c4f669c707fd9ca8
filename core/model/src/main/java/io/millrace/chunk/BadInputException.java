package io.millrace.chunk;

/** A whole input cannot be read, for a reason that only its owner can mend. */
public class BadInputException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public BadInputException(String reason) {
    super(reason);
  }
}
