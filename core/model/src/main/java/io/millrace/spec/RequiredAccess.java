package io.millrace.spec;

/** Something outside the fleet that a spec reaches for, and that an operator must have allowed. */
public record RequiredAccess(Kind kind, String what, String path, boolean ofSource) {
  /** What {@code what} is. */
  public enum Kind {
    FILE,
    /** A name and port. */
    HOST,
    VARIABLE,
    /** A folder that it writes to. */
    OUTPUT,
    /** A port that it listens on. */
    PORT,
    /** A JDBC address whose driver or parameters can do more than reach a host. */
    JDBC
  }
}
