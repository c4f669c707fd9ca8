package io.millrace.fleet.coordination;

import com.google.common.primitives.Bytes;
import com.google.common.primitives.Longs;
import io.millrace.fleet.protocol.Frame;
import io.millrace.fleet.protocol.Message;
import io.millrace.fleet.protocol.Report;
import io.millrace.fleet.stage.PrefixedStore;
import io.millrace.fleet.stage.StageContext;
import io.millrace.ingest.Findings;
import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;

/**
 * The writes to deep storage that are not yet known to be done.
 *
 * <p>A coordinator sends each write to itself, and begins it only when it reads it back. That
 * proves that its transaction has committed, so deep storage never has a commit that Kafka could
 * take back.
 */
final class Outbox {
  private final CatalogStorage storage;
  private final PrefixedStore<byte[]> pending;

  /** Begins again whatever the partition's last owner had not finished. */
  Outbox(StageContext context, CatalogStorage storage) {
    this.storage = storage;
    pending = context.binaryStore("write");
    pending.forEach("", entry -> storage.write(decode(entry)));
  }

  void begin(Message.StorageWork work, byte[] payload, long offset) {
    pending.put(
        key(work.datasource(), offset),
        Bytes.concat(Longs.toByteArray(offset), Frame.encode(work, payload)));
    storage.write(new PendingWrite(offset, work, payload));
  }

  /** What the ledger is to count for a commit, the first time that it is said to be written. */
  Optional<Report> finish(Message.Written written) {
    String key = key(written.datasource(), written.offset());
    byte[] entry = pending.get(key);
    pending.delete(key);
    return entry != null && decode(entry).work() instanceof Message.Commit commit
        ? Optional.of(
            new Report.Counted(
                commit.id(), commit.counts().plus(written.counts()), Findings.NONE, null))
        : Optional.empty();
  }

  private static PendingWrite decode(byte[] entry) {
    Frame frame = Frame.decode(Arrays.copyOfRange(entry, Long.BYTES, entry.length));
    return new PendingWrite(
        Longs.fromByteArray(entry), (Message.StorageWork) frame.message(), frame.payloadBytes());
  }

  private static String key(String datasource, long offset) {
    return String.format(Locale.ROOT, "%s/%019d", datasource, offset);
  }
}
