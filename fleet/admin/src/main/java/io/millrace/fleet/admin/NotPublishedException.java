package io.millrace.fleet.admin;

/** A stream has not published in the time that it was given. */
public final class NotPublishedException extends RuntimeException {
  private static final long serialVersionUID = 1;

  NotPublishedException(String message) {
    super(message);
  }
}
