package io.millrace.morphline.host;

import com.codahale.metrics.Meter;
import com.codahale.metrics.MetricRegistry;

/**
 * Kite marks a meter in every command for every record, and a meter reads the clock. These meters
 * only count, unless the config has a reporter that would show their rates.
 */
public final class Meters extends MetricRegistry {
  private boolean keepsRates;

  public void keepRates() {
    keepsRates = true;
  }

  @Override
  public Meter meter(String name) {
    boolean isKites = name.endsWith(".numProcessCalls") || name.endsWith(".numRecords");
    return isKites ? meter(name, CountingMeter::new) : super.meter(name);
  }

  private final class CountingMeter extends Meter {
    private long count;

    @Override
    public void mark(long events) {
      if (keepsRates) {
        super.mark(events);
      } else {
        count += events;
      }
    }

    @Override
    public long getCount() {
      return count + super.getCount();
    }
  }
}
