package io.millrace.query;

/** A query is wrong, is not allowed, or has passed a limit. */
public final class QueryException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public QueryException(String message) {
    super(message);
  }
}
