package io.millrace.druid;

/** A value has its format's shape, yet does not tell which time is meant. The message says why. */
public final class UnclearTimeException extends BadTimeException {
  private static final long serialVersionUID = 1;

  UnclearTimeException(String reason) {
    super(reason);
  }
}
