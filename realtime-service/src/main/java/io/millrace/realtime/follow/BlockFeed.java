package io.millrace.realtime.follow;

import io.millrace.fleet.client.RealtimeServers;
import io.millrace.fleet.protocol.RealtimeServer;
import java.time.Duration;

/** Gives datasources their live blocks: first those that the topics have, and then each new one. */
public interface BlockFeed {
  /** Takes one datasource's blocks, each once. Others share its thread, so it never throws. */
  interface Subscriber {
    String datasource();

    void take(LiveBlock block);

    /** It has had all that the topics held a moment ago. */
    void caughtUp();

    /** It will get no more. */
    void fail(Throwable cause);
  }

  /** A datasource has one subscriber at a time. */
  void follow(Subscriber subscriber);

  void forget(Subscriber subscriber);

  /**
   * Returns once those that have caught up have every block that was committed before the call, or
   * when that takes too long, and tells whether they have.
   */
  boolean awaitEnds();

  /** The age of the latest moment up to which all has been read. */
  Duration behind();

  /** Whether it has been behind for longer than the others would wait for a silent replica. */
  default boolean isStuck() {
    return behind().compareTo(RealtimeServers.SILENCE.plus(RealtimeServer.PERIOD)) > 0;
  }
}
