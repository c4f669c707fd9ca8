package io.millrace.writer;

import com.google.common.util.concurrent.MoreExecutors;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.millrace.catalog.Catalog;
import io.millrace.catalog.Lineage;
import io.millrace.catalog.SegmentFile;
import io.millrace.columns.EncodedBlock;
import io.millrace.columns.Rows;
import io.millrace.columns.TooLargeException;
import io.millrace.fleet.Fleet;
import io.millrace.fleet.process.Problems;
import io.millrace.fleet.protocol.BlockContext;
import io.millrace.fleet.protocol.Topic;
import io.millrace.fleet.window.Staged;
import io.millrace.ingest.Findings;
import io.millrace.partition.Budget;
import io.millrace.partition.Divider;
import io.millrace.partition.Scratch;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Turns batches into uploaded segments, on one thread, which bounds its memory. A stream thread
 * never waits for it.
 */
final class SegmentBuilder implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(SegmentBuilder.class);
  private static final String SUBJECT = "segment building";

  private final Fleet fleet;
  private final ExecutorService thread =
      Executors.newSingleThreadExecutor(
          new ThreadFactoryBuilder().setNameFormat("millrace-builder").setDaemon(true).build());
  private final KafkaConsumer<byte[], byte[]> consumer;

  /** Is emptied for each round. */
  private final Map<String, Boolean> hadParquet = new HashMap<>();

  SegmentBuilder(Fleet fleet) {
    this.fleet = fleet;

    consumer =
        fleet
            .broker()
            .newConsumer(
                Map.of(
                    ConsumerConfig.AUTO_OFFSET_RESET_CONFIG,
                    "earliest",
                    ConsumerConfig.MAX_PARTITION_FETCH_BYTES_CONFIG,
                    4 << 20));
  }

  BuildAttempt start(int partition, List<Batch> batches) {
    BuildAttempt round =
        new BuildAttempt(
            new TopicPartition(fleet.topics().name(Topic.ROLLED_UP), partition), batches);
    thread.execute(() -> run(round));
    return round;
  }

  /** Stops a round, and deletes the uploads that its stage never announced. */
  void cancel(BuildAttempt round) {
    round.cancel();
    thread.execute(
        () -> {
          for (BuildAttempt.Result result : round.takeResults()) {
            if (result instanceof BuildAttempt.Built built) {
              Uploads.delete(fleet.storage(), built.files());
            }
          }
        });
  }

  @Override
  public void close() {
    thread.execute(() -> consumer.close(CloseOptions.timeout(Duration.ZERO)));
    MoreExecutors.shutdownAndAwaitTermination(thread, Duration.ofSeconds(20));
  }

  private void run(BuildAttempt round) {
    BuildAttempt.State outcome = BuildAttempt.State.FAILED;
    hadParquet.clear();
    try (Scratch scratch = new Scratch(fleet.settings().stateDir())) {
      Spool spool = new Spool(consumer, round, scratch);
      for (Batch batch : round.batches()) {
        buildOrDivide(round, spool, batch);
      }
      outcome = BuildAttempt.State.DONE;
      fleet.problems().clear(SUBJECT);
    } catch (CancellationException e) {
      LOG.debug("a round of {} ended early", round.partition(), e);
    } catch (IOException | RuntimeException e) {
      fleet.problems().retrying(SUBJECT, e);
    } finally {
      round.end(outcome);
    }
  }

  /** Halves a batch that fails, until it fits in memory or the block at fault stands alone. */
  private void buildOrDivide(BuildAttempt round, Spool spool, Batch batch) throws IOException {
    // What does not depend on the rows stays outside the try, so that no block is blamed for it.
    BlockContext flow = batch.key().flow();
    Uploads uploads =
        new Uploads(
            fleet,
            flow.id().datasource(),
            batch.key().interval(),
            parquet(flow),
            round::checkCancelled);
    try {
      round.add(build(spool, batch, uploads));
    } catch (UncheckedIOException | CancellationException e) {
      throw e;
    } catch (RuntimeException e) {
      Batch.Slice first = batch.slices().get(0);
      // A divider has already tried fewer rows at a time.
      boolean fewerMayFit =
          e instanceof TooLargeException
              && first.to() - first.from() > 1
              && flow.partitioning() == null;
      if (batch.slices().size() == 1 && !fewerMayFit) {
        round.add(setAside(round, spool, first, e));
        throw new CancellationException("the next round starts from what is left");
      }
      for (Batch half : batch.halves()) {
        buildOrDivide(round, spool, half);
      }
    }
  }

  private BuildAttempt.Built build(Spool spool, Batch batch, Uploads uploads) throws IOException {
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
    BlockContext flow = batch.key().flow();
    List<SegmentFile> files =
        uploads.of(
            target -> {
              if (flow.partitioning() == null) {
                Budget.forInput(batch.bytes(), parts.stream().mapToLong(Rows::count).sum())
                    .build(parts, sorted -> cut(sorted, flow.maxRowsPerSegment(), target));
                return;
              }
              try (Scratch scratch = new Scratch(fleet.settings().stateDir())) {
                new Divider(scratch, Budget.ofHeap(), flow.maxRowsPerSegment(), target)
                    .divide(blocks, flow.partitioning());
              }
            });
    Lineage lineage =
        flow.id().isJob() && (!flow.id().isPull() || flow.partitioning() != null)
            ? null
            : Lineage.fresh(
                flow.maxRowsPerSegment(),
                blocks.get(0).schema().rollup(),
                System.currentTimeMillis());
    return new BuildAttempt.Built(
        flow.id(),
        portions,
        files.stream().map(file -> file.with(lineage, flow.id().job())).toList());
  }

  private SegmentFile.Copy parquet(BlockContext flow) {
    return SegmentFile.Copy.of(
        flow.parquet(),
        () ->
            hadParquet.computeIfAbsent(
                flow.id().datasource(),
                name -> fleet.catalogs().latest(name, Catalog::writesParquet)));
  }

  private static void cut(Rows sorted, int maxRows, Divider.Target target) throws IOException {
    for (int from = 0, to; from < sorted.count(); from = to) {
      to = (int) Math.min(sorted.count(), (long) from + maxRows);
      target.write(sorted.slice(from, to), null);
    }
  }

  private static BuildAttempt.SetAside setAside(
      BuildAttempt round, Spool spool, Batch.Slice slice, RuntimeException cause) {
    Staged block = slice.block();
    LOG.error("setting aside {}@{}", round.partition(), block.offset(), cause);
    String reason =
        spool.has(block)
            ? "a block of %d events cannot be merged: %s"
                .formatted(block.events(), Problems.describe(cause))
            : "a block of %d events was deleted from its topic".formatted(block.events());
    return new BuildAttempt.SetAside(
        block.run().flow().id(),
        block.offset(),
        new Findings.Reject(round.partition() + "@" + block.offset(), reason),
        spool.has(block) ? spool.source(block).read(0, block.bytes()).array() : null);
  }
}
