package io.millrace.pipeline;

/** A password or the like. It is read when it is needed, and never printed. */
public sealed interface Secret {
  /** Throws {@link IllegalArgumentException} if it is not there. */
  String reveal();

  /** Written in the spec itself. */
  record Literal(String reveal) implements Secret {
    @Override
    public String toString() {
      return "(hidden)";
    }
  }

  /** In a variable of the process that uses it. */
  record Environment(String variable) implements Secret {
    @Override
    public String reveal() {
      String value = System.getenv(variable);
      if (value == null) {
        throw new IllegalArgumentException("the environment variable " + variable + " is not set");
      }
      return value;
    }
  }
}
