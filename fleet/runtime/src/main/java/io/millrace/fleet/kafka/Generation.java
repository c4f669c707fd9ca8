package io.millrace.fleet.kafka;

import java.util.List;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Keeps releases that cannot read each other's messages from running side by side. A later release
 * reads whatever an earlier one left, so it only has to wait until that one has stopped.
 */
public final class Generation {
  /** Raised by a release that sends what the one before it would misread. */
  private static final int CURRENT = 8;

  private static final Pattern IN_CLIENT_ID = Pattern.compile("^generation(\\d{1,9})-");

  private Generation() {}

  public static String newClientId(String application) {
    return "generation" + CURRENT + "-" + application + "-" + UUID.randomUUID();
  }

  /**
   * Whether a replica of an earlier generation is in one of the groups that all datasources share.
   */
  public static boolean isEarlierRunning(Broker broker, String fleet) {
    List<String> groups =
        Stream.of("connector", "parser", "rollup", "writer", "publisher")
            .map(name -> fleet + "." + name)
            .toList();
    return broker.members(groups).stream()
        .map(member -> IN_CLIENT_ID.matcher(member.clientId()))
        .anyMatch(id -> !id.find() || Integer.parseInt(id.group(1)) < CURRENT);
  }
}
