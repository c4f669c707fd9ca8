package io.millrace.pipeline;

/**
 * How fast a job may fill its sink. Zero is no limit.
 *
 * @param channels how many splits are loaded at once
 */
public record RateLimit(int channels, long rowsPerSecond, long bytesPerSecond) {
  public static final RateLimit FREE = new RateLimit(0, 0, 0);

  public boolean hasRate() {
    return rowsPerSecond > 0 || bytesPerSecond > 0;
  }
}
