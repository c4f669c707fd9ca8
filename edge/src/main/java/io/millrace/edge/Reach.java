package io.millrace.edge;

import io.millrace.fleet.Access;
import io.millrace.fleet.Fleet;
import io.millrace.source.Surroundings;
import org.jspecify.annotations.Nullable;

/** What the input of a job or a sample may use of a fleet. */
public final class Reach {
  private Reach() {}

  /** With no limits on access, as for the operator's own specs, a redirect may lead anywhere. */
  public static Surroundings of(Fleet fleet, @Nullable Access access) {
    return new Surroundings(
        fleet::storage,
        fleet.settings()::storage,
        fleet::plugins,
        host -> access == null || access.allowsHost(host));
  }
}
