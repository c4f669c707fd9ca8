package io.millrace.writer;

import io.micrometer.core.instrument.MeterRegistry;
import io.millrace.catalog.Catalog;
import io.millrace.catalog.Catalogs;
import io.millrace.catalog.Lineage;
import io.millrace.catalog.SegmentFile;
import io.millrace.columns.EncodedBlock;
import io.millrace.columns.Rows;
import io.millrace.columns.TooLargeException;
import io.millrace.fleet.protocol.BlockContext;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.window.Staged;
import io.millrace.partition.Divider;
import io.millrace.partition.MemoryBudget;
import io.millrace.partition.ScratchFile;
import io.millrace.storage.DeepStorage;
import io.millrace.writer.uploads.Uploads;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Clock;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;

/** Turns batches into uploaded segments. */
final class SegmentBuilder {

  private final DeepStorage storage;
  private final Catalogs catalogs;
  private final Path scratchFolder;
  private final MeterRegistry metrics;
  private final Clock clock;
  private final Predicate<PipelineId> publishesSeldom;
  private final RejectUploads rejects;

  SegmentBuilder(
      DeepStorage storage,
      Catalogs catalogs,
      Path scratchFolder,
      MeterRegistry metrics,
      Clock clock,
      Predicate<PipelineId> publishesSeldom) {
    this.storage = storage;
    this.catalogs = catalogs;
    this.scratchFolder = scratchFolder;
    this.metrics = metrics;
    this.clock = clock;
    this.publishesSeldom = publishesSeldom;
    rejects = new RejectUploads(storage, clock);
  }

  void build(BuildAttempt attempt, Spool spool) throws IOException {
    // What does not depend on the rows is done first, so that no block is blamed for it.
    // It also keeps uploads out of a folder that has lost its catalog.
    AtomicBoolean hadParquet = new AtomicBoolean();
    String datasource = attempt.id().datasource();
    attempt.callStorage(
        0, () -> hadParquet.set(catalogs.latest(datasource, Catalog::writesParquet)));
    for (Batch batch : attempt.batches()) {
      SegmentFile.Copy parquet =
          SegmentFile.Copy.of(batch.key().context().parquet(), hadParquet::get);
      buildOrDivide(attempt, spool, batch, parquet);
    }
  }

  /** Deletes the uploads that have not been taken from an attempt. */
  void undo(BuildAttempt attempt) {
    for (BuildAttempt.Result result : attempt.takeResults()) {
      if (result instanceof BuildAttempt.Built built) {
        Uploads.delete(storage, built.files());
      }
    }
  }

  /** Halves a batch that fails, until it fits in memory or the block at fault stands alone. */
  private void buildOrDivide(
      BuildAttempt attempt, Spool spool, Batch batch, SegmentFile.Copy parquet) throws IOException {
    Iterator<Batch> segments = Collections.emptyIterator();
    try {
      if (batch.key().context().toSplitBy() != null) {
        segments = new SegmentCutter(batch, spool);
      } else {
        attempt.add(
            batch.key().context().rejects() == null
                ? build(attempt, spool, batch, parquet)
                : rejects.upload(attempt, spool, batch));
      }
    } catch (UncheckedIOException e) {
      throw e;
    } catch (RuntimeException e) {
      attempt.checkCancelled();
      Batch.Slice first = batch.slices().get(0);
      // A divider has already tried fewer rows at a time.
      boolean fewerMayFit =
          e instanceof TooLargeException
              && first.to() - first.from() > 1
              && batch.key().context().partitioning() == null;
      if (batch.slices().size() == 1 && !fewerMayFit) {
        attempt.add(rejects.setAside(attempt, spool, first.block(), e));
        throw new CancellationException("the next attempt starts from what is left");
      }
      for (Batch half : batch.halves()) {
        buildOrDivide(attempt, spool, half, parquet);
      }
    }
    while (segments.hasNext()) {
      buildOrDivide(attempt, spool, segments.next(), parquet);
    }
  }

  private BuildAttempt.Built build(
      BuildAttempt attempt, Spool spool, Batch batch, SegmentFile.Copy parquet) throws IOException {
    List<EncodedBlock> blocks = new ArrayList<>();
    List<Rows> parts = new ArrayList<>();
    List<Staged.Portion> portions = new ArrayList<>();
    for (Batch.Slice slice : batch.slices()) {
      EncodedBlock block = new EncodedBlock(spool.source(slice.block()));
      if (block.count() != slice.block().run().rows()) {
        throw new IllegalArgumentException("the block and its record disagree on the row count");
      }
      Rows part = block.slice(slice.from(), slice.to());
      blocks.add(block);
      parts.add(part);
      portions.add(new Staged.Portion(slice.block().offset(), part.count(), part.events()));
    }
    BlockContext context = batch.key().context();
    PipelineId id = context.id();
    int maxRows = context.maxRowsPerSegment();
    Uploads uploads =
        new Uploads(
            storage,
            metrics,
            id.datasource(),
            batch.key().interval(),
            parquet,
            attempt::checkCancelled);
    Divider.Target target =
        (sorted, shard) -> attempt.callStorage(batch.bytes(), () -> uploads.write(sorted, shard));
    List<SegmentFile> files =
        uploads.of(
            unwatched -> {
              if (context.partitioning() == null) {
                MemoryBudget.buildBySize(
                    parts,
                    batch.bytes(),
                    sorted -> cut(sorted, context.open() ? Integer.MAX_VALUE : maxRows, target));
                return;
              }
              try (ScratchFile scratch = new ScratchFile(scratchFolder)) {
                new Divider(scratch, MemoryBudget.ofHeap(), maxRows, target)
                    .divide(blocks, context.partitioning());
              }
            });
    Lineage lineage =
        id.isJob() && (!id.isPull() || context.partitioning() != null)
            ? null
            : new Lineage(
                maxRows,
                blocks.get(0).schema().rollup(),
                clock.millis(),
                0,
                0,
                false,
                context.open() && publishesSeldom.test(id));
    return new BuildAttempt.Built(
        portions, files.stream().map(file -> file.with(lineage, id.job())).toList(), List.of());
  }

  private static void cut(Rows sorted, int maxRows, Divider.Target target) throws IOException {
    for (int from = 0, to; from < sorted.count(); from = to) {
      to = (int) Math.min(sorted.count(), (long) from + maxRows);
      target.write(sorted.slice(from, to), null);
    }
  }
}
