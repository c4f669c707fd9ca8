package io.millrace.realtime.druid;

import io.millrace.catalog.OpenSegment;
import io.millrace.druid.view.LiveRows;
import java.util.Map;

/** Tells Druid of a replica, and of its segments. Only {@link #leave} waits for anything. */
public interface Announcer {
  /**
   * Says which ids of a datasource are served from now on. Saying it again is cheap, and tells
   * Druid of new columns.
   *
   * @return a position for {@link #isFetched}
   */
  long announce(String datasource, Map<OpenSegment.Id, ? extends LiveRows<?>> segments);

  /** Whether every server of Druid that follows this replica has taken in that much. */
  boolean isFetched(long position);

  /** Has the replica listed where Druid looks for its servers, for as long as it takes. */
  void join();

  /** Whether it is listed now, and Druid has shown that it can reach it. */
  boolean isDiscoverable();

  /** Drops every segment, and returns when Druid has stopped asking, or after some seconds. */
  void leave();
}
