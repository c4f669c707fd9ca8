package io.millrace.pipeline;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The event times that are accepted. Any other event is rejected.
 *
 * @param late how far before the present an event may be
 * @param early how far after it
 * @param byEventTime whether the present is the latest event so far, and not the clock
 */
public record Lateness(
    @Nullable Duration late,
    @Nullable Duration early,
    @Nullable Long notBefore,
    boolean byEventTime) {
  public static final Lateness ANY = new Lateness(null, null, null, false);
}
