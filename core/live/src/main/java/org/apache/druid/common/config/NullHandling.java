package org.apache.druid.common.config;

import org.jspecify.annotations.Nullable;

/**
 * The last releases of druid-histogram and druid-stats in Maven Central ask this class how to treat
 * nulls. Druid 32 removed it, when SQL's way became the only one.
 */
public final class NullHandling {
  private NullHandling() {}

  public static boolean replaceWithDefault() {
    return false;
  }

  public static @Nullable Double defaultDoubleValue() {
    return null;
  }
}
