package io.millrace.writer;

import static java.util.Objects.requireNonNull;

import io.millrace.catalog.RejectFile;
import io.millrace.columns.EncodedBlock;
import io.millrace.fleet.protocol.BlockContext;
import io.millrace.fleet.protocol.Deadline;
import io.millrace.fleet.protocol.Frame;
import io.millrace.fleet.protocol.Message;
import io.millrace.fleet.rejects.Reject;
import io.millrace.fleet.rejects.RejectBlocks;
import io.millrace.fleet.rejects.RejectWriter;
import io.millrace.fleet.stage.Problems;
import io.millrace.fleet.window.Staged;
import io.millrace.ingest.Findings;
import io.millrace.storage.DeepStorage;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Turns blocks into uploaded files of rejects. One that is never reported is left to the sweep. */
record RejectUploads(DeepStorage storage, Clock clock) {
  private static final Logger LOG = LoggerFactory.getLogger(RejectUploads.class);

  /** For a batch whose blocks hold rejects. */
  BuildAttempt.Built upload(BuildAttempt attempt, Spool spool, Batch batch) throws IOException {
    RejectFile file =
        upload(
            attempt,
            requireNonNull(batch.key().context().rejects()),
            batch.bytes(),
            target -> {
              for (Batch.Slice slice : batch.slices()) {
                attempt.checkCancelled();
                for (Reject reject :
                    RejectBlocks.decode(bytes(spool, slice.block()))
                        .subList(slice.from(), slice.to())) {
                  target.accept(reject);
                }
              }
            });
    return new BuildAttempt.Built(
        batch.slices().stream()
            .map(
                slice ->
                    new Staged.Portion(
                        slice.block().offset(),
                        slice.to() - slice.from(),
                        slice.to() - slice.from()))
            .toList(),
        List.of(),
        List.of(file));
  }

  /** Keeps what is left of a block that cannot be merged, so that a replay can try it again. */
  BuildAttempt.Result setAside(
      BuildAttempt attempt, Spool spool, Staged block, RuntimeException cause) throws IOException {
    String origin = spool.origin(attempt.partition(), block);
    LOG.error("setting aside {}", origin, cause);
    if (!spool.has(block)) {
      return new BuildAttempt.Vanished(block.offset(), origin);
    }
    String reason =
        "a block of %d events cannot be merged: %s"
            .formatted(block.events(), Problems.describe(cause));
    byte[] whole = bytes(spool, block);
    Optional<byte[]> record = asRecord(block, spool, whole);
    Reject reject =
        Reject.internal(attempt.id(), new Findings.Reject(origin, reason), block.events(), whole);
    BlockContext.Rejects shared =
        new BlockContext.Rejects(
            record.isPresent() ? RejectFile.Kind.BLOCKS : RejectFile.Kind.LISTED, null);
    return new BuildAttempt.SetAside(
        block.offset(),
        reject,
        upload(
            attempt,
            shared,
            whole.length,
            target -> target.accept(reject.with(record.orElse(whole)))));
  }

  /**
   * The rows that are not in a segment yet, as a record for a writer; none if they are unreadable.
   */
  private static Optional<byte[]> asRecord(Staged block, Spool spool, byte[] whole) {
    Message.Run run = block.run();
    if (run.flow().rejects() != null) {
      return Optional.empty();
    }
    try {
      byte[] rest =
          block.firstRow() == 0
              ? whole
              : EncodedBlock.encode(
                  new EncodedBlock(spool.source(block)).slice(block.firstRow(), run.rows()));
      return Optional.of(
          Frame.encode(
              new Message.Run(
                  run.flow(),
                  run.interval(),
                  block.rows(),
                  run.columns(),
                  block.events(),
                  Deadline.NONE),
              rest));
    } catch (UncheckedIOException e) {
      throw e;
    } catch (RuntimeException e) {
      return Optional.empty();
    }
  }

  private RejectFile upload(
      BuildAttempt attempt, BlockContext.Rejects shared, long bytes, RejectWriter.Content content)
      throws IOException {
    List<RejectFile> uploaded = new ArrayList<>();
    attempt.callStorage(
        bytes,
        () ->
            uploaded.add(
                RejectWriter.upload(
                    storage, attempt.id().datasource(), shared, clock.millis(), content)));
    return uploaded.get(0);
  }

  private static byte[] bytes(Spool spool, Staged block) {
    return spool.source(block).read(0, block.bytes()).array();
  }
}
