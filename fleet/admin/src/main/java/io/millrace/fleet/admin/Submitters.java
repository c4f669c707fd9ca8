package io.millrace.fleet.admin;

import io.millrace.fleet.access.Access;
import io.millrace.fleet.access.AccessPolicy;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Gives each sender of specs a {@link Submitter} with that sender's reach. */
public record Submitters(AccessPolicy policy, Function<@Nullable Access, Submitter> within) {
  /** For whoever runs this process, and so with all that it can reach. */
  public Submitter forOperator() {
    return within.apply(null);
  }

  /** For a caller of the API, who reaches only what the settings allow. */
  public Submitter forApi() {
    return within.apply(policy.current());
  }
}
