package io.millrace.fleet.coordination;

import io.millrace.catalog.Change;
import io.millrace.catalog.Manifest;
import io.millrace.catalog.Manifests;
import io.millrace.catalog.SegmentFile;
import io.millrace.catalog.Served;
import io.millrace.fleet.protocol.Compressed;
import io.millrace.fleet.protocol.Counter;
import io.millrace.fleet.protocol.Counts;
import io.millrace.fleet.protocol.Message;
import io.millrace.storage.DeepStorage;
import java.io.IOException;
import java.util.List;

/**
 * A commit to publish, or uploads to delete. It can be carried out any number of times.
 *
 * @param offset that of its record among the reports
 */
public record PendingWrite(long offset, Message.StorageWork work, byte[] payload) {
  public String datasource() {
    return work.datasource();
  }

  public Message.Written carryOut(DeepStorage storage) throws IOException {
    if (work instanceof Message.Abandon abandon) {
      delete(storage, abandon.paths());
      return new Message.Written(datasource(), offset, Counts.NONE);
    }
    Manifest manifest = Compressed.read(payload, Manifest.class);
    new Manifests(storage).write(manifest);
    delete(storage, manifest.deleted());
    Counts effect = manifest.change().map(change -> effect(change, storage)).orElse(Counts.NONE);
    return new Message.Written(
        datasource(), offset, effect.plus(Counter.FILES_DELETED, manifest.deleted().size()));
  }

  private static void delete(DeepStorage storage, List<String> paths) throws IOException {
    for (String path : paths) {
      SegmentFile.delete(storage, path);
    }
  }

  /** Reading every adopted file to count its rows would hold up the next commit. */
  private static Counts effect(Change change, DeepStorage storage) {
    if (change.kind() == Change.Kind.MERGE) {
      return Counts.NONE;
    }
    List<Served> hidden = Served.joined(change.hidden());
    Counts counts =
        Counts.of(Counter.SEGMENTS_HIDDEN, hidden.size())
            .plus(
                Counter.SEGMENTS_RESTORED,
                change.kind() == Change.Kind.ROLLBACK ? change.filesWritten() : 0);
    for (Served each : hidden) {
      try {
        counts =
            each.file().isAdopted()
                ? counts.plus(Counter.SEGMENTS_UNCOUNTED, 1)
                : counts.plus(Counter.ROWS_HIDDEN, each.rows(storage));
      } catch (IOException | RuntimeException e) {
        counts = counts.plus(Counter.SEGMENTS_UNCOUNTED, 1);
      }
    }
    return counts;
  }
}
