package io.millrace.druid;

import org.apache.druid.java.util.common.HumanReadableBytes;

/** Sizes as Druid's specs write them. */
public final class Sizes {
  private Sizes() {}

  /** Reads {@code 1000000} or {@code 512MiB}, or throws {@link IllegalArgumentException}. */
  public static long bytes(String text) {
    return HumanReadableBytes.parse(text);
  }
}
