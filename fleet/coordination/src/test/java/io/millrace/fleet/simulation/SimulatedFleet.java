package io.millrace.fleet.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;

import com.google.common.collect.Iterables;
import io.millrace.catalog.Catalog;
import io.millrace.catalog.Manifest;
import io.millrace.catalog.RejectFile;
import io.millrace.catalog.SegmentFile;
import io.millrace.catalog.Served;
import io.millrace.columns.Json;
import io.millrace.fleet.coordination.Coordinator;
import io.millrace.fleet.protocol.Hop;
import io.millrace.fleet.protocol.PipelineState;
import io.millrace.fleet.protocol.Topic;
import io.millrace.fleet.stage.Problems;
import io.millrace.fleet.stage.Stage;
import io.millrace.fleet.stage.StageContext;
import io.millrace.fleet.testing.SetClock;
import io.millrace.fleet.testing.SetPolicies;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** Real coordinators among simulated stages, on one thread, with every choice drawn from a seed. */
final class SimulatedFleet {
  final SimulatedKafka kafka = new SimulatedKafka();
  final SetClock clock = new SetClock();
  final SetPolicies policies = new SetPolicies();
  final Model model = new Model();
  final SimulatedStorage storage = new SimulatedStorage(this::fails);
  final Problems problems = new Problems(line -> {});

  private final OpenIds ids = new OpenIds();
  private final Random random;
  private final List<SimulatedTask> tasks = new ArrayList<>();
  private final List<SimulatedPublisher> publishers = new ArrayList<>();
  private final Map<String, Catalog> published = new HashMap<>();
  private final Set<String> broken = new HashSet<>();
  private boolean flaky = true;

  SimulatedFleet(Random random) {
    this.random = random;
    host(
        Topic.SPLITS,
        context ->
            new SimulatedParser(
                context,
                model,
                stream ->
                    kafka.openEpoch(stream.datasource(), Math.max(0, random.nextInt(-8, 4)))));
    for (Hop hop : List.of(Hop.PARSED, Hop.ROLLED_UP)) {
      host(
          hop.topic,
          context -> new SimulatedMerger(context, hop, storage, model.events(), this::fails));
    }
    host(
        Topic.REPORTS,
        context -> {
          publishers.add(new SimulatedPublisher(kafka, storage));
          return new Coordinator(context, Iterables.getLast(publishers), policies, problems);
        });
  }

  /** One task or publisher does a little, or dies. */
  void step() {
    SimulatedTask task = tasks.get(random.nextInt(tasks.size()));
    task.fireTimer();
    for (int records = random.nextInt(12); records > 0 && task.poll(); records--) {
      if (random.nextInt(4) == 0) {
        task.commit();
      }
    }
    // A publisher may be ahead of the transaction that has set it going.
    if (random.nextBoolean()) {
      int recent = Math.max(0, publishers.size() - 4);
      publishers
          .get(random.nextInt(random.nextBoolean() ? recent : 0, publishers.size()))
          .step(random.nextInt(8) == 0);
    }
    int fate = random.nextInt(16);
    if (fate == 0) {
      task.crash();
    } else if (fate > 3) {
      task.commit();
    }
  }

  void setBroken(String datasource, boolean isBroken) {
    var unused = isBroken ? broken.add(datasource) : broken.remove(datasource);
  }

  /** Lets time pass with no more chance faults, until all that can be done has been. */
  void settle() {
    flaky = false;
    policies.live.clear();
    tasks.forEach(SimulatedTask::commit);
    for (int quiet = 0, rounds = 0; quiet < 2; rounds++) {
      assertThat(rounds).as("the rounds that the fleet takes to settle").isLessThan(200);
      List<PipelineState> before = states();
      clock.advance(Duration.ofMinutes(6));
      for (SimulatedTask task : tasks) {
        task.fireTimer();
        task.commit();
      }
      for (boolean busy = true; busy; ) {
        busy = false;
        for (SimulatedTask task : tasks) {
          while (task.poll()) {
            busy = true;
          }
          task.commit();
        }
        for (SimulatedPublisher publisher : publishers) {
          busy |= publisher.step(false);
        }
      }
      quiet = before.equals(states()) ? quiet + 1 : 0;
    }
  }

  /** The ledger. */
  List<PipelineState> states() {
    return tasks.stream().flatMap(task -> task.ledger().values().stream()).toList();
  }

  /** A datasource's published catalog. Each of its commits is checked against the model. */
  Catalog catalog(String datasource) {
    Catalog catalog = published.computeIfAbsent(datasource, Catalog::new);
    Map<String, byte[]> files = storage.under(datasource);
    for (byte[] next;
        (next = files.get("%s/catalog/%012d.json".formatted(datasource, catalog.number() + 1)))
            != null; ) {
      Manifest commit = Json.read(next, Manifest.class);
      catalog.apply(commit);
      ids.check(commit, catalog);
      List<RejectFile> rejects = catalog.rejects().files();
      model.check(
          commit,
          rejects.stream()
              .anyMatch(
                  file ->
                      file.kind() == RejectFile.Kind.FAILED
                          && file.whose().job().equals(commit.job())),
          eventsOf(catalog.served()),
          rejects.stream()
              .filter(file -> file.kind() != RejectFile.Kind.FAILED)
              .flatMap(file -> storage.eventsOf(file).stream())
              .toList());
    }
    Stream.concat(
            catalog.referenced().stream().map(SegmentFile::path),
            catalog.rejects().files().stream().map(RejectFile::path))
        .filter(path -> !files.containsKey(path))
        .forEach(path -> fail("%s is listed, and has been deleted", path));
    return catalog;
  }

  List<Event> eventsOf(List<Served> files) {
    return files.stream().flatMap(each -> storage.eventsOf(each.path()).stream()).toList();
  }

  private boolean fails(String path) {
    return broken.contains(StringUtils.substringBefore(path, "/"))
        || (flaky && random.nextInt(20) == 0);
  }

  private void host(Topic input, Function<StageContext, Stage> stages) {
    for (int partition = 0; partition < SimulatedKafka.PARTITIONS; partition++) {
      tasks.add(new SimulatedTask(kafka, input, partition, clock, stages));
    }
  }
}
