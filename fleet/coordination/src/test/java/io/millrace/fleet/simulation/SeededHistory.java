package io.millrace.fleet.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import com.google.common.hash.Hashing;
import io.millrace.catalog.Catalog;
import io.millrace.catalog.CatalogUpdate;
import io.millrace.catalog.Change;
import io.millrace.catalog.SegmentFile;
import io.millrace.catalog.Served;
import io.millrace.columns.Interval;
import io.millrace.fleet.ledger.Ledger;
import io.millrace.fleet.protocol.Compressed;
import io.millrace.fleet.protocol.Counts;
import io.millrace.fleet.protocol.Job;
import io.millrace.fleet.protocol.Message;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.protocol.PipelineState;
import io.millrace.fleet.protocol.Report;
import io.millrace.fleet.protocol.Topic;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Stream;

/** What users and upkeep do to a simulated fleet under one seed, and what must hold afterwards. */
final class SeededHistory {
  private static final List<String> DATASOURCES = List.of("weir", "sluice", "lock");
  private static final long HOUR = 3_600_000;
  private static final int ACTIONS = 30;

  private final Random random;
  private final SimulatedFleet fleet;
  private final List<PipelineId> jobs = new ArrayList<>();
  private final List<PipelineId> tasks = new ArrayList<>();

  /** Proposals that will come again, or late, as from a writer that was frozen. */
  private final List<Runnable> stale = new ArrayList<>();

  SeededHistory(long seed) {
    // Neighbouring seeds of Random begin alike.
    random = new Random(Hashing.murmur3_128().hashLong(seed).asLong());
    fleet = new SimulatedFleet(random);
  }

  void run() {
    for (int action = 0; action < ACTIONS; action++) {
      act(DATASOURCES.get(Math.max(0, random.nextInt(6) - 3)));
      fleet.clock.advance(
          Duration.ofSeconds(
              random.nextInt(25) == 0 ? random.nextInt(-100, 4_000) : random.nextInt(12)));
      for (int steps = random.nextInt(40); steps > 0; steps--) {
        fleet.step();
      }
    }
    String broken = pick(DATASOURCES);
    DATASOURCES.forEach(datasource -> fleet.setBroken(datasource, datasource.equals(broken)));
    fleet.settle();
    DATASOURCES.stream()
        .filter(datasource -> !datasource.equals(broken))
        .forEach(this::checkSettled);
    fleet.setBroken(broken, false);
    fleet.settle();
    DATASOURCES.forEach(this::checkSettled);
  }

  private void act(String datasource) {
    Catalog catalog = fleet.catalog(datasource);
    switch (random.nextInt(16)) {
      case 0, 1, 2 -> submitJob(datasource);
      case 3 ->
          start(
              datasource,
              new CatalogUpdate.Drop(new CatalogUpdate.Choice(hour(), List.of(), false)));
      case 4, 5 -> rollBack(catalog);
      case 6 -> compact(catalog);
      case 7 -> tidy(datasource);
      case 8 -> fleet.setBroken(datasource, random.nextInt(4) == 0);
      case 9 -> shutDownAJob();
      case 10 -> Optional.ofNullable(pick(stale)).ifPresent(Runnable::run);
      default -> produce(PipelineId.stream(datasource));
    }
  }

  private void produce(PipelineId stream) {
    for (int polls = random.nextInt(1, 3); polls > 0; polls--) {
      int partition = random.nextInt(SimulatedKafka.PARTITIONS);
      random
          .ints(random.nextInt(1, 4))
          .forEach(any -> fleet.model.produce(stream, partition, hour()));
      fleet.kafka.send(Topic.SPLITS, partition, new Message.Plan(stream));
    }
  }

  private void submitJob(String datasource) {
    PipelineId job = new PipelineId(datasource, "index_" + jobs.size());
    jobs.add(job);
    fleet.model.submit(
        job,
        random.nextInt(3) == 0,
        Stream.generate(() -> List.of(hour(), hour())).limit(random.nextInt(1, 3)).toList());
    fleet.kafka.send(Topic.SPLITS, random.nextInt(), new Message.Plan(job));
  }

  private void shutDownAJob() {
    PipelineId job = pick(jobs);
    if (job != null) {
      fleet.kafka.tell(job.datasource(), new Report.Failed(job, Counts.NONE, "shut down"));
    }
  }

  private void rollBack(Catalog catalog) {
    List<Change> changes = catalog.changes();
    if (!changes.isEmpty()) {
      Change change = random.nextBoolean() ? Iterables.getLast(changes) : pick(changes);
      start(catalog.datasource(), new CatalogUpdate.Rollback(change.number()));
    }
  }

  private void compact(Catalog catalog) {
    Interval hour = hour();
    List<Served> inputs = catalog.timeline().served(hour);
    if (!inputs.isEmpty()) {
      SegmentFile merged = fleet.storage.upload(catalog.datasource(), fleet.eventsOf(inputs), null);
      List<CatalogUpdate.Swap> swaps =
          List.of(new CatalogUpdate.Swap(hour, inputs, List.of(merged)));
      if (random.nextBoolean()) {
        start(catalog.datasource(), new CatalogUpdate.Rewrite(swaps, false));
      } else {
        propose(PipelineId.stream(catalog.datasource()), new CatalogUpdate.Rewrite(swaps, true));
      }
    }
  }

  private void tidy(String datasource) {
    Runnable tidy =
        () -> propose(PipelineId.stream(datasource), new CatalogUpdate.Tidy(HOUR, 20_000));
    stale.add(tidy);
    tidy.run();
  }

  private void start(String datasource, CatalogUpdate update) {
    PipelineId task = new PipelineId(datasource, "task_" + tasks.size());
    tasks.add(task);
    fleet.model.submit(task, update);
    stale.add(() -> propose(task, update));
    propose(task, update);
  }

  private void propose(PipelineId id, CatalogUpdate update) {
    fleet.kafka.tell(
        id.datasource(), new Report.Proposed(id, Counts.NONE), Compressed.write(update));
  }

  private void checkSettled(String datasource) {
    fleet.catalog(datasource);
    Map<PipelineId, PipelineState> ledger = Maps.uniqueIndex(fleet.states(), PipelineState::id);
    PipelineId stream = PipelineId.stream(datasource);
    assertThat(fleet.model.committed(datasource))
        .as("the committed events of %s", stream)
        .isEqualTo(read(stream));
    for (PipelineId id : Iterables.concat(List.of(stream), jobs, tasks)) {
      if (id.datasource().equals(datasource)) {
        PipelineState state = ledger.getOrDefault(id, PipelineState.empty(id));
        Ledger balance = Ledger.of(List.of(state));
        long stored = state.hasFailed() ? 0 : read(id);
        assertThat(List.of(balance.read(), balance.stored(), balance.inFlight(), balance.lost()))
            .as("read, stored, in flight and lost of %s", state)
            .isEqualTo(List.of(read(id), stored, 0L, 0L));
        if (id.isJob()) {
          assertThat(state.job().phase()).as("the phase of %s", state).isEqualTo(Job.Phase.ENDED);
          assertThat(fleet.model.hasCommitted(id) ? !state.hasFailed() : stored == 0)
              .as("whether %s ended as its catalog says", state)
              .isTrue();
        }
      }
    }
  }

  private long read(PipelineId id) {
    return fleet.model.events().stream().filter(event -> event.pipeline().equals(id)).count();
  }

  private Interval hour() {
    long start = random.nextInt(3) * HOUR;
    return new Interval(start, start + HOUR);
  }

  private <T> T pick(List<T> some) {
    return some.isEmpty() ? null : some.get(random.nextInt(some.size()));
  }
}
