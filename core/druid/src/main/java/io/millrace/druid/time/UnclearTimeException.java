package io.millrace.druid.time;

/** A value has its format's shape, yet does not tell which time is meant. The message says why. */
public final class UnclearTimeException extends BadTimeException {
  private static final long serialVersionUID = 1;

  public UnclearTimeException(String reason) {
    super(reason);
  }
}
