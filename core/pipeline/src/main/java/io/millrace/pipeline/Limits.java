package io.millrace.pipeline;

/** What one event may need. Past a limit the event is rejected, and its neighbours are stored. */
public final class Limits {
  /** Applies to an event in a file, and to the text that is stored of any event. */
  public static final int EVENT_BYTES = 4 << 20;

  public static final int JSON_DEPTH = 100;

  /** Dimensions discovered in the events of one block. */
  public static final int DISCOVERED_DIMENSIONS = 2_000;

  private Limits() {}
}
