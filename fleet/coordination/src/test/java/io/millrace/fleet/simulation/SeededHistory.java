package io.millrace.fleet.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.hash.Hashing;
import io.millrace.catalog.Catalog;
import io.millrace.catalog.CatalogUpdate;
import io.millrace.catalog.Change;
import io.millrace.catalog.CommitPrecondition;
import io.millrace.catalog.OpenSegment;
import io.millrace.catalog.Replayable;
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
import java.util.stream.Collectors;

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
    DATASOURCES.stream()
        .filter(any -> random.nextBoolean())
        .forEach(
            datasource ->
                fleet.policies.live.put(PipelineId.stream(datasource), Duration.ofMinutes(1)));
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
    switch (random.nextInt(23)) {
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
      case 11, 12, 13 -> replay(catalog);
      case 14, 15 -> changeLiveness(catalog);
      default -> produce(PipelineId.stream(datasource));
    }
  }

  private void changeLiveness(Catalog catalog) {
    PipelineId stream = PipelineId.stream(catalog.datasource());
    switch (random.nextInt(6)) {
      case 0 -> fleet.policies.live.remove(stream);
      case 1 ->
          fleet.kafka.tell(stream.datasource(), new Report.Publish(stream, Counts.NONE, null));
      case 2, 3 ->
          propose(
              stream,
              new CatalogUpdate.HandOff(Lists.transform(catalog.open().all(), OpenSegment::key)));
      default -> fleet.policies.live.put(stream, Duration.ofSeconds(random.nextInt(1, 200)));
    }
  }

  private void produce(PipelineId stream) {
    for (int polls = random.nextInt(1, 3); polls > 0; polls--) {
      int partition = random.nextInt(SimulatedKafka.PARTITIONS);
      random
          .ints(random.nextInt(1, 4))
          .forEach(any -> fleet.model.newEvent(stream, partition, hour()));
      fleet.kafka.send(Topic.SPLITS, partition, new Message.Plan(stream));
    }
  }

  private void submitJob(String datasource) {
    PipelineId id = new PipelineId(datasource, "index_" + jobs.size());
    List<SimulatedJob.Split> splits = new ArrayList<>();
    for (int left = random.nextInt(1, 3); left > 0; left--) {
      splits.add(
          SimulatedJob.Split.firstReading(
              List.of(fleet.model.newEvent(id, 0, hour()), fleet.model.newEvent(id, 0, hour()))));
    }
    submit(new SimulatedJob(id, random.nextInt(3) == 0, splits, null));
  }

  /** It goes by the catalog as it is now, which may have changed by the time that it commits. */
  private void replay(Catalog catalog) {
    List<Replayable.Portion> portions = new Replayable(catalog).portions();
    List<SimulatedJob.Split> splits = new ArrayList<>();
    for (Replayable.Portion portion : portions) {
      Map<Boolean, List<Event>> mended =
          fleet.storage.eventsOf(portion.file()).stream()
              .collect(
                  Collectors.partitioningBy(
                      event ->
                          random.nextInt(4) > 0
                              && portion.barred().stream().noneMatch(event.hour()::overlaps)));
      splits.add(new SimulatedJob.Split(mended.get(true), mended.get(false), portion.rejecter()));
    }
    if (!splits.isEmpty()) {
      PipelineId id = new PipelineId(catalog.datasource(), "replay_" + jobs.size());
      submit(
          new SimulatedJob(
              id,
              true,
              splits,
              new CommitPrecondition.Replayed(
                  portions.stream().map(Replayable.Portion::read).toList())));
    }
  }

  private void submit(SimulatedJob job) {
    jobs.add(job.id());
    fleet.model.submit(job);
    fleet.kafka.send(Topic.SPLITS, random.nextInt(), new Message.Plan(job.id()));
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
    if (random.nextInt(8) == 0) {
      fleet.kafka.tell(datasource, new Report.Failed(task, Counts.NONE, "shut down"));
    }
    stale.add(() -> propose(task, update));
    propose(task, update);
  }

  private void propose(PipelineId id, CatalogUpdate update) {
    fleet.kafka.tell(
        id.datasource(), new Report.Proposed(id, Counts.NONE), Compressed.write(update));
  }

  private void checkSettled(String datasource) {
    assertThat(fleet.catalog(datasource).open().all()).allMatch(OpenSegment::isPublished);
    Map<PipelineId, PipelineState> ledger = Maps.uniqueIndex(fleet.states(), PipelineState::id);
    PipelineId stream = PipelineId.stream(datasource);
    List<Event> produced =
        fleet.model.events().stream().filter(event -> event.pipeline().equals(stream)).toList();
    assertThat(fleet.model.committed(datasource))
        .as("the committed events of %s", stream)
        .isEqualTo(produced.size());
    SimulatedJob.Split parsed = SimulatedJob.Split.firstReading(produced);
    checkBalance(
        ledger.getOrDefault(stream, PipelineState.empty(stream)),
        parsed.good().size(),
        parsed.bad().size());
    for (PipelineId id : Iterables.concat(jobs, tasks)) {
      if (id.datasource().equals(datasource)) {
        PipelineState state = ledger.get(id);
        SimulatedJob job = fleet.model.job(id);
        checkBalance(
            state, job == null ? 0 : job.good().size(), job == null ? 0 : job.bad().size());
        assertThat(state.job().phase()).as("the phase of %s", state).isEqualTo(Job.Phase.ENDED);
        assertThat(String.valueOf(state.job().failure())).doesNotContain("Exception");
        // A task may succeed and change nothing.
        assertThat(
                fleet.model.hasCommitted(id)
                    ? !state.hasFailed()
                    : state.hasFailed() || job == null)
            .as("whether %s ended as its catalog says", state)
            .isTrue();
      }
    }
  }

  private static void checkBalance(PipelineState state, long good, long bad) {
    Ledger ledger = Ledger.of(List.of(state));
    long stored = state.hasFailed() ? 0 : good;
    assertThat(
            List.of(
                ledger.read(),
                ledger.stored(),
                ledger.rejected(),
                ledger.inFlight(),
                ledger.lost()))
        .as("read, stored, rejected, in flight and lost of %s", state)
        .isEqualTo(List.of(good + bad, stored, bad, 0L, 0L));
  }

  private Interval hour() {
    long start = random.nextInt(3) * HOUR;
    return new Interval(start, start + HOUR);
  }

  private <T> T pick(List<T> some) {
    return some.isEmpty() ? null : some.get(random.nextInt(some.size()));
  }
}
