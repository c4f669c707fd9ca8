package io.millrace.spec;

/** A spec is refused. The message gives the JSON path and the cause. */
public final class SpecException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public SpecException(String path, String cause) {
    super(path + ": " + cause);
  }
}
