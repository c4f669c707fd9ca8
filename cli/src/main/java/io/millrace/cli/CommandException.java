package io.millrace.cli;

/** A command cannot go on. The message is all that the user sees. */
final class CommandException extends RuntimeException {
  private static final long serialVersionUID = 1;

  CommandException(String message) {
    super(message);
  }
}
