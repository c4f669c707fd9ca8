package io.millrace.pipeline;

import java.time.Duration;

/**
 * What one event may need. Past a limit the event is rejected, and its neighbours are stored.
 *
 * @param eventBytes applies to an event as it arrives, and to what is stored of it
 * @param columns the dimensions that one batch of input may add by discovery
 * @param decompressedBytes what a file may grow to, if that is over a thousand times its size
 * @param regexTime for one match
 */
public record Limits(
    int eventBytes, int depth, int columns, long decompressedBytes, Duration regexTime) {

  /** No setting allows more, so that any one row fits a record of the fleet's topics. */
  public static final int MAX_EVENT_BYTES = 6 << 20;

  public static final String OVERSIZED =
      "the event is over " + (MAX_EVENT_BYTES >> 20) + " MiB, which no limit allows";

  public static final Limits DEFAULT =
      new Limits(4 << 20, 100, 2_000, 1L << 30, Duration.ofMillis(250));
}
