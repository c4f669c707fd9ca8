package io.millrace.chunk;

/** What has been read of an input no longer fits with the rest, so its job must start again. */
public final class StartOverException extends BadInputException {
  private static final long serialVersionUID = 1;

  public StartOverException(String reason) {
    super(reason);
  }
}
