package io.millrace.chunk;

/** An input's server did not answer or hung up, and may be back soon. */
public final class UnreachableException extends BadInputException {
  private static final long serialVersionUID = 1;

  public UnreachableException(String reason) {
    super(reason);
  }
}
