package io.millrace.parser;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import io.micrometer.core.instrument.MeterRegistry;
import io.millrace.chunk.Framing;
import io.millrace.event.BadEventException;
import io.millrace.event.Envelope;
import io.millrace.fleet.protocol.Delivery;
import io.millrace.fleet.protocol.Message;
import io.millrace.fleet.protocol.Pack;
import io.millrace.fleet.rejects.RecordOrigin;
import io.millrace.fleet.stage.StageContext;
import io.millrace.ingest.PolledRecords;
import io.millrace.pipeline.Pipeline;
import io.millrace.pipeline.Source;
import io.millrace.sink.RetryPolicy;
import io.millrace.source.RowLookup;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Leaves out the messages that have come before. One that takes another's id is rejected. */
final class InboxDeduplicator implements Deduplicator {
  private final MeterRegistry metrics;
  private final String datasource;
  private final RecentIds ids;

  private final RetryPolicy retries;

  InboxDeduplicator(StageContext context, LiveSpec spec, MeterRegistry metrics) {
    this.metrics = metrics;
    datasource = spec.id().datasource();
    ids = new RecentIds(context);

    retries = spec.waitingFor("HBase");
  }

  @Override
  public boolean suits(Pipeline spec, Pack pack) {
    return spec.source() instanceof Source.Delivered;
  }

  @Override
  public PolledRecords admit(Pipeline spec, Message.Packed.Origin origin, Pack pack) {
    BitSet repeats = new BitSet();
    Map<Long, String> objections = new HashMap<>();
    for (int record = 0; record < pack.count(); record++) {
      byte[] key = pack.envelopes().get(record).key();
      if (key != null) {
        String id = new String(key, UTF_8);
        long content =
            Hashing.farmHashFingerprint64()
                .hashBytes(
                    pack.bytes(), pack.start(record), pack.start(record + 1) - pack.start(record))
                .asLong();
        Long earlier = ids.add(id, content);
        if (earlier != null && earlier == content) {
          repeats.set(record);
        } else if (earlier != null) {
          objections.put(
              pack.offset(record),
              "the id \"" + BadEventException.excerpt(id) + "\" came before, with other content");
        }
      }
    }
    if (spec.source() instanceof Source.Delivered source) {
      ids.age(pack.envelopes().get(pack.count() - 1).timestamp(), source.idWindow());
    }
    metrics.counter("millrace.repeats", "datasource", datasource).increment(repeats.cardinality());
    PolledRecords admitted = new Messages(pack.keeping(record -> !repeats.get(record)), objections);
    return spec.source().once() instanceof RowLookup tables
        ? ChangedRows.read(admitted, tables, retries)
        : admitted;
  }

  private record Messages(Pack pack, Map<Long, String> objections) implements PolledRecords {
    @Override
    public byte[] bytes() {
      return pack.bytes();
    }

    @Override
    public int count() {
      return pack.count();
    }

    @Override
    public int start(int record) {
      return pack.start(record);
    }

    @Override
    public long offset(int record) {
      return pack.offset(record);
    }

    @Override
    public String origin(int record) {
      return RecordOrigin.INBOX + "-" + pack.source().partition() + "@" + offset(record);
    }

    @Override
    public @Nullable Framing framing(int record) {
      return Delivery.framingOf(pack.envelopes().get(record));
    }

    @Override
    public @Nullable String objection(int record) {
      return objections.get(offset(record));
    }

    @Override
    public @Nullable Envelope envelope(int record) {
      Envelope envelope = pack.envelopes().get(record);
      return envelope.headers().isEmpty() || framing(record) != null ? null : envelope;
    }
  }
}
