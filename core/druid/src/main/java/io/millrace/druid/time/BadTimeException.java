package io.millrace.druid.time;

/** A value is no time of its format. It has no stack trace, since these can come by the million. */
public sealed class BadTimeException extends IllegalArgumentException permits UnclearTimeException {
  private static final long serialVersionUID = 1;

  BadTimeException(String reason) {
    super(reason);
  }

  static BadTimeException ofAnotherShape(String text) {
    return new BadTimeException("\"" + text + "\" does not fit its format of time");
  }

  @Override
  public synchronized Throwable fillInStackTrace() {
    return this;
  }
}
