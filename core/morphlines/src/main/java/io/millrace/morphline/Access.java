package io.millrace.morphline;

/** Something outside its own text that a config reaches for. */
public record Access(Kind kind, String target) {
  /** Each kind says what the target names. */
  public enum Kind {
    /** {@code java} for a block of code, or a class that the config wants loaded. */
    CODE("run code"),
    /** The class of an installed command or cell mapper. */
    PLUGIN("use the plugin class"),
    /** An absolute, normalized path of a file or folder. Links are not resolved. */
    READ_FILE("read"),
    /** An absolute, normalized path of a folder. */
    WRITE_FILE("write to"),
    /** A name on the class path. */
    RESOURCE("read the resource"),
    /** The address of an include. */
    URL("fetch"),
    /** An environment variable or system property, set or not. */
    VARIABLE("read the variable"),
    /** A {@code solrUrl} or {@code zkHost}. */
    SOLR("reach Solr at");

    private final String verb;

    Kind(String verb) {
      this.verb = verb;
    }
  }

  /** Reads after "may not". Leaves out a password in an address. */
  @Override
  public String toString() {
    return kind.verb + " " + target.replaceFirst("//[^/]*@", "//");
  }
}
