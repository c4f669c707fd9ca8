package io.millrace.realtime;

import io.millrace.catalog.OpenSegment;
import io.millrace.druid.view.LiveRows;
import io.millrace.realtime.druid.Announcer;
import java.util.Map;

/** Stands for discovery where none is set. The replica then serves only the fleet's own SQL. */
final class NoDruid implements Announcer {
  @Override
  public long announce(String datasource, Map<OpenSegment.Id, ? extends LiveRows<?>> segments) {
    return 0;
  }

  @Override
  public boolean isFetched(long position) {
    return true;
  }

  @Override
  public void join() {}

  @Override
  public boolean isDiscoverable() {
    return false;
  }

  @Override
  public void leave() {}
}
