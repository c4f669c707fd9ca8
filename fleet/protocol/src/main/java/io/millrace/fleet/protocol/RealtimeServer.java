package io.millrace.fleet.protocol;

import java.net.URI;
import java.time.Duration;
import java.util.Map;

/**
 * What a replica of the realtime service says of itself every few seconds, in {@link
 * Topic#REALTIME}.
 *
 * @param url where the fleet's own SQL asks it for rows
 * @param announced whether Druid can discover it
 * @param leaving whether it is stopping, and only waits for others to take over
 * @param datasources those of which it has every unpublished row
 * @param keepFrom the oldest offset, by partition of the rolled-up topic, of a segment that it
 *     announces or a block that is not published
 * @param token what the fleet's own SQL must show it. Whoever can read this can read the blocks too
 */
public record RealtimeServer(
    long time,
    URI url,
    boolean announced,
    boolean leaving,
    Map<String, Held> datasources,
    Map<Integer, Long> keepFrom,
    String token) {
  public static final Duration PERIOD = Duration.ofSeconds(2);

  /**
   * What it has of one datasource.
   *
   * @param commit the one whose open segments it announces
   * @param events those that it can answer for, and that are not published
   */
  public record Held(long commit, long events) {}

  /** Without the token. */
  @Override
  public String toString() {
    return "the realtime server at " + url;
  }
}
