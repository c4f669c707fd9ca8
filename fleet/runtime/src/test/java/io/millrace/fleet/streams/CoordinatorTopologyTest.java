package io.millrace.fleet.streams;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import io.millrace.catalog.Catalog;
import io.millrace.catalog.Manifest;
import io.millrace.catalog.Manifests;
import io.millrace.catalog.Positions;
import io.millrace.catalog.SegmentFile;
import io.millrace.columns.Interval;
import io.millrace.columns.Json;
import io.millrace.fleet.coordination.CatalogStorage;
import io.millrace.fleet.coordination.Coordinator;
import io.millrace.fleet.coordination.PendingWrite;
import io.millrace.fleet.ledger.Ledger;
import io.millrace.fleet.protocol.Compressed;
import io.millrace.fleet.protocol.Counter;
import io.millrace.fleet.protocol.Counts;
import io.millrace.fleet.protocol.EpochId;
import io.millrace.fleet.protocol.Hop;
import io.millrace.fleet.protocol.Message;
import io.millrace.fleet.protocol.OffsetRange;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.protocol.PipelineState;
import io.millrace.fleet.protocol.Report;
import io.millrace.fleet.protocol.Topic;
import io.millrace.fleet.stage.Backoff;
import io.millrace.fleet.testing.SetPolicies;
import io.millrace.fleet.testing.StageDriver;
import io.millrace.ingest.Findings;
import io.millrace.storage.LocalStorage;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A coordinator in its real topology. The simulation has its long histories. */
class CoordinatorTopologyTest {
  private static final PipelineId STREAM = PipelineId.stream("gauges");
  private static final Duration AUDIT_PERIOD = Duration.ofSeconds(16);

  private final List<PendingWrite> writes = new ArrayList<>();
  private int failingLoads;
  @TempDir private Path folder;
  private StageDriver driver;

  @BeforeEach
  void start() {
    driver = new StageDriver(folder);
    driver.start(
        Topic.REPORTS,
        context -> new Coordinator(context, new Storage(), new SetPolicies(), driver.problems));
  }

  @AfterEach
  void stop() {
    driver.close();
  }

  @Test
  void eventsAreStoredOnceDeepStorageHasTheirCommitHoweverOftenThatIsSaid() throws IOException {
    read(1);
    upload(1);
    assertThat(ledger()).extracting(Ledger::stored, Ledger::inFlight).containsExactly(0L, 10L);

    driver.restart();
    driver.send(new Message.Tick());
    assertThat(writes).hasSize(2);
    for (PendingWrite write : writes) {
      driver.send(write.carryOut(new LocalStorage(folder)));
    }

    assertThat(ledger()).extracting(Ledger::stored, Ledger::inFlight).containsExactly(10L, 0L);
    assertThat(new Manifests(new LocalStorage(folder)).load("gauges").offsets("gauges", "id"))
        .containsExactly(Map.entry(0, 20L));
  }

  @Test
  void aStreamWhoseCommitThrowsIsParkedAndLosesNothing() {
    failingLoads = 2;
    read(1);
    upload(1);
    assertThat(driver.problems.current())
        .containsEntry("commit of gauges", "the catalog is damaged; waiting to try again");

    driver.advance(Backoff.after(1));
    driver.advance(Backoff.after(1));
    assertThat(writes).isEmpty();
    driver.advance(Backoff.after(1));

    assertThat(Iterables.getOnlyElement(commits()).segments()).hasSize(1);
    assertThat(driver.problems.current()).isEmpty();
  }

  @Test
  void onlyAnEpochThatNoStageHoldsOrHasMovedIsGivenUp() {
    LongStream.rangeClosed(1, 3).forEach(this::read);
    driver.advance(AUDIT_PERIOD);
    upload(2);
    assertThat(writes).isEmpty();

    answer(Hop.ROLLED_UP, 3);

    assertThat(Iterables.getOnlyElement(commits()).notes().positions())
        .containsExactly(new Positions("gauges", "id", Map.of(0, 30L)));
  }

  @Test
  void nothingIsGivenUpWhileAStageHasNotAnswered() {
    read(1);
    read(2);
    driver.send(
        new Report.Counted(
            STREAM, Counts.of(Counter.READ, 1).plus(Counter.PARSED_SENT, 1), Findings.NONE, null));
    upload(2);
    driver.advance(AUDIT_PERIOD);

    answer(Hop.PARSED);
    answer(Hop.PARSED);
    assertThat(writes).isEmpty();

    answer(Hop.ROLLED_UP);
    assertThat(writes).hasSize(1);
    assertThat(ledger().lost()).isEqualTo(11);
  }

  @Test
  void theWritersAreToldOfAJobThatIsShutDownWhileTheyHaveItsBlocks() {
    PipelineId job = new PipelineId("gauges", "index_1");
    Counts sent = Counts.of(Counter.READ, 10).plus(Counter.ROLLED_UP_SENT, 10);
    driver.send(new Report.Planned(job, sent, true, 0, null, null, null, null));

    driver.send(new Report.Failed(job, Counts.NONE, "shut down"));

    assertThat(driver.messages(Topic.ROLLED_UP, Message.Flush.class))
        .containsExactly(new Message.Flush(job, false), new Message.Flush(job, true));
  }

  @Test
  void filesThatComeAheadOfTheirCountAreCommittedWithIt() {
    read(1);
    driver.send(
        new Report.Held(
            STREAM, Counts.NONE, Hop.ROLLED_UP, 0, 0, List.of(file("ahead")), List.of(), 1, null));
    assertThat(writes).isEmpty();

    upload(1);

    assertThat(Iterables.getOnlyElement(commits()).segments()).hasSize(2);
  }

  private static SegmentFile file(Object name) {
    Interval hour = new Interval(0, 3_600_000);
    return new SegmentFile(
        "gauges/" + name,
        hour,
        hour,
        1,
        10,
        10,
        List.of(),
        List.of(),
        null,
        null,
        null,
        null,
        null);
  }

  /** Each epoch has ten events. */
  private void read(long epoch) {
    driver.send(
        new Report.Counted(
            STREAM,
            Counts.of(Counter.READ, 10).plus(Counter.ROLLED_UP_SENT, 10),
            Findings.NONE,
            new OffsetRange("gauges", "id", 0, 10 * epoch, 10 * epoch + 10, epoch)));
  }

  private void upload(long epoch) {

    Counts counts = Counts.of(Counter.ROLLED_UP_RECEIVED, 10).plus(Counter.UPLOADED, 10);
    driver.send(
        new Report.Held(
            STREAM, counts, Hop.ROLLED_UP, 0, 0, List.of(file(epoch)), List.of(), epoch, null));
  }

  private void answer(Hop hop, long... heldEpochs) {
    Message.Audit audit = Iterables.getLast(driver.messages(hop.topic, Message.Audit.class));
    Set<EpochId> held =
        Arrays.stream(heldEpochs)
            .mapToObj(epoch -> new EpochId(STREAM, epoch))
            .collect(Collectors.toSet());
    driver.send(
        new Message.Audited(audit.audit(), hop, 0, Map.of(STREAM.key(), 10L * held.size()), held));
  }

  private List<Manifest> commits() {
    return Lists.transform(writes, write -> Compressed.read(write.payload(), Manifest.class));
  }

  private Ledger ledger() {
    return Ledger.of(
        List.of(
            Json.read(
                Iterables.getLast(driver.records(Topic.LEDGER)).value(), PipelineState.class)));
  }

  private final class Storage implements CatalogStorage {
    @Override
    public CompletableFuture<Catalog> load(String datasource, long atLeast) {
      return failingLoads-- > 0
          ? CompletableFuture.failedFuture(new IllegalStateException("the catalog is damaged"))
          : CompletableFuture.completedFuture(new Catalog(datasource));
    }

    @Override
    public void write(PendingWrite write) {
      writes.add(write);
    }

    @Override
    public void close() {}
  }
}
