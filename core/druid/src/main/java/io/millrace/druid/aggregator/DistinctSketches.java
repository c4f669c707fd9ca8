package io.millrace.druid.aggregator;

import com.google.common.hash.Hashing;
import io.millrace.columns.Aggregate;
import io.millrace.columns.Items;
import java.nio.ByteBuffer;
import java.util.Objects;
import org.apache.datasketches.hll.HllSketch;
import org.apache.datasketches.hll.TgtHllType;
import org.apache.datasketches.theta.CompactSketch;
import org.apache.datasketches.theta.SetOperation;
import org.apache.datasketches.theta.Sketches;
import org.apache.druid.hll.HyperLogLogCollector;
import org.apache.druid.segment.data.SafeWritableMemory;

/**
 * Sketches of distinct counts. Each hashes a value as Druid does, so that they merge with Druid's.
 */
final class DistinctSketches {
  private DistinctSketches() {}

  static final class Hll extends Sketch {
    private final Aggregate.Hll settings;
    private final org.apache.datasketches.hll.Union union;

    Hll(Aggregate.Hll settings) {
      this.settings = settings;
      union = new org.apache.datasketches.hll.Union(settings.lgK());
    }

    @Override
    String columnType() {
      return "HLLSketch";
    }

    @Override
    void add(Items item) {
      if (item.kind() == Items.Kind.LONG) {
        union.update(item.longAt(0));
      } else if (item.kind() == Items.Kind.DOUBLE) {
        union.update(item.doubleValue());
      } else if (settings.utf8()) {
        union.update(item.copy());
      } else {
        union.update(item.text().toCharArray());
      }
    }

    @Override
    void merge(byte[] sketch) {
      union.update(HllSketch.wrap(SafeWritableMemory.wrap(sketch)));
    }

    @Override
    byte[] toBytes() {
      return union.isEmpty()
          ? new byte[0]
          : union.getResult(TgtHllType.valueOf(settings.target())).toCompactByteArray();
    }

    @Override
    Number summary() {
      return union.getEstimate();
    }
  }

  static final class Theta extends Sketch {
    private final org.apache.datasketches.theta.Union union;

    Theta(Aggregate.Theta settings) {
      union = SetOperation.builder().setNominalEntries(settings.size()).buildUnion();
    }

    @Override
    String columnType() {
      return "thetaSketch";
    }

    @Override
    void add(Items item) {
      switch (item.kind()) {
        case LONG -> union.update(item.longAt(0));
        case DOUBLE -> union.update(item.doubleValue());
        default -> union.update(item.copy());
      }
    }

    @Override
    void merge(byte[] sketch) {
      var wrapped = Sketches.wrapSketch(SafeWritableMemory.wrap(sketch));
      Objects.checkIndex(wrapped.getRetainedEntries(), sketch.length);
      union.union(wrapped);
    }

    @Override
    byte[] toBytes() {
      CompactSketch result = union.getResult();
      return result.isEmpty() ? new byte[0] : result.toByteArray();
    }

    @Override
    Number summary() {
      return union.getResult().getEstimate();
    }
  }

  /** Its values are all text. */
  static final class HyperUnique extends Sketch {
    private final HyperLogLogCollector collector = HyperLogLogCollector.makeLatestCollector();

    @Override
    String columnType() {
      return "hyperUnique";
    }

    @Override
    void add(Items item) {
      collector.add(
          Hashing.murmur3_128().hashBytes(item.array(), item.start(), item.length()).asBytes());
    }

    @Override
    void merge(byte[] sketch) {
      collector.fold(ByteBuffer.wrap(sketch));
    }

    @Override
    byte[] toBytes() {
      return collector.toByteArray();
    }

    @Override
    Number summary() {
      return collector.estimateCardinality();
    }
  }
}
