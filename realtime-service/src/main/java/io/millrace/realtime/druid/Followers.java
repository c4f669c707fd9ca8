package io.millrace.realtime.druid;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * How far the servers of Druid that poll the inventory have got. They do not say who they are. But
 * each asks again from where its last answer left it, once it has taken that answer in.
 */
final class Followers {
  /** One that has not asked again in this time is taken to be gone. */
  static final Duration PATIENCE = Duration.ofSeconds(10);

  /** Druid's servers discover a replica at about the same moment, and not at the very same. */
  static final Duration SETTLING = Duration.ofSeconds(2);

  /** A server's latest poll. */
  static final class Poll {
    private final long from;
    private long next;
    private Instant dueAt = Instant.MAX;

    private Poll(long from) {
      this.from = from;
    }
  }

  private final Clock clock;
  private final List<Poll> polls = new ArrayList<>();
  private Instant firstCameAt = Instant.MAX;

  Followers(Clock clock) {
    this.clock = clock;
  }

  synchronized Poll asks(long from) {
    if (current().isEmpty()) {
      firstCameAt = clock.instant();
    }
    // Of several that it may be, those that are furthest behind are still awaited.
    polls.stream()
        .filter(poll -> !poll.dueAt.equals(Instant.MAX) && poll.next == from)
        .max(Comparator.comparingLong(poll -> poll.from))
        .ifPresent(polls::remove);
    Poll poll = new Poll(from);
    polls.add(poll);
    return poll;
  }

  synchronized void answered(Poll poll, long upTo) {
    poll.next = upTo;
    poll.dueAt = clock.instant().plus(PATIENCE);
  }

  /** Whether some server has taken an answer in, and the others have had the time to ask too. */
  synchronized boolean exist() {
    return current().stream().anyMatch(poll -> poll.from != Inventory.NOWHERE)
        && !clock.instant().isBefore(firstCameAt.plus(SETTLING));
  }

  synchronized boolean allHave(long position) {
    return current().stream().allMatch(poll -> poll.from >= position);
  }

  private List<Poll> current() {
    Instant now = clock.instant();
    polls.removeIf(poll -> poll.dueAt.isBefore(now));
    return polls;
  }
}
