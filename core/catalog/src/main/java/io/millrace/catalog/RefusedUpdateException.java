package io.millrace.catalog;

/** An edit cannot be made, and the catalog is as it was. */
public final class RefusedUpdateException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public RefusedUpdateException(String reason) {
    super(reason);
  }
}
