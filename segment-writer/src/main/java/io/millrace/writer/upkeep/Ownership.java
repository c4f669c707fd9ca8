package io.millrace.writer.upkeep;

import com.google.common.collect.ConcurrentHashMultiset;
import com.google.common.collect.Multiset;
import io.millrace.fleet.protocol.Frame;
import io.millrace.fleet.protocol.Topic;
import io.millrace.fleet.stage.Stage;
import java.util.function.BooleanSupplier;

/** A writer keeps up the datasources that it coordinates. */
public final class Ownership {
  private final int partitions;
  private final BooleanSupplier closing;
  private final Multiset<Integer> owned = ConcurrentHashMultiset.create();

  /** {@code partitions} are those of the reports. */
  public Ownership(int partitions, BooleanSupplier closing) {
    this.partitions = partitions;
    this.closing = closing;
  }

  /** Owns a partition's datasources until its coordinator closes. */
  public Stage during(Stage coordinator, int partition) {
    owned.add(partition);
    return new Stage() {
      @Override
      public void handle(Frame frame, long offset) {
        coordinator.handle(frame, offset);
      }

      @Override
      public void close() {
        owned.remove(partition);
        coordinator.close();
      }
    };
  }

  boolean owns(String datasource) {
    return !closing.getAsBoolean() && owned.contains(Topic.partitionOf(datasource, partitions));
  }
}
