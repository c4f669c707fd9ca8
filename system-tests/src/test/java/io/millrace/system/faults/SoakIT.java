package io.millrace.system.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.LinkedListMultimap;
import com.google.common.collect.ListMultimap;
import io.millrace.fleet.ledger.Ledger;
import io.millrace.ingest.Ingested;
import io.millrace.storage.DeepStorage;
import io.millrace.system.fixtures.Api;
import io.millrace.system.fixtures.BrokerProcess;
import io.millrace.system.fixtures.Checkout;
import io.millrace.system.fixtures.Gauges;
import io.millrace.system.fixtures.Load;
import io.millrace.system.fixtures.Published;
import io.millrace.system.fixtures.Replica;
import io.millrace.system.fixtures.S3Server;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.LongStream;
import org.apache.commons.io.input.NullInputStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Streams, jobs and compaction under faults that a seed chooses. {@code make soak} runs it.
 *
 * <p>The first replica of each stage is never killed, so that a leak has time to show.
 */
@Tag("on-request")
class SoakIT {
  private static final Duration LENGTH = Duration.ofMinutes(Long.getLong("minutes", 30));
  private static final Path SMALL_DISK = Path.of(System.getProperty("small-disk"));
  private static final List<String> STAGES =
      List.of("connector-service", "parser-service", "rollup-service", "segment-writer");
  private static final List<String> STREAMS = List.of("rolled", "plain");
  private static final int EVENTS_PER_SECOND = 1_000;
  private static final int EVENTS_PER_JOB = 20_000;

  private final Random random = new Random(Long.getLong("seed", 1));
  private final ListMultimap<String, Replica> replicas = LinkedListMultimap.create();
  private final Map<String, Integer> jobs = new LinkedHashMap<>();
  private final Footprints footprints = new Footprints();

  @TempDir private Path folder;
  private BrokerProcess broker;
  private S3Server s3;
  private Api api;

  private enum Fault {
    KILL,
    FREEZE,
    BROKER_RESTART,
    STORAGE_OUTAGE,
    FULL_DISK
  }

  @BeforeEach
  void start() {
    broker = new BrokerProcess(folder.resolve("kafka"));
    s3 = new S3Server(folder);
    api = add("control-service").api();
    STAGES.forEach(stage -> List.of(add(stage), add(stage)));
    replicas.values().forEach(replica -> replica.api().awaitReady());
  }

  @AfterEach
  void stop() {
    replicas.values().forEach(Replica::close);
    broker.close();
    s3.close();
  }

  @Test
  void everyTotalIsExactAndNothingGrows() throws Exception {
    Gauges.produce(broker.address(), "gauges", List.of());
    for (String stream : STREAMS) {
      String tuning = "'publishPeriod':'PT10S','parquet':" + stream.equals("rolled");
      api.json(
          "POST",
          "/druid/indexer/v1/supervisor",
          Gauges.streamSpec(stream, "gauges", broker.address(), stream.equals("rolled"), tuning));
    }
    Load load = new Load(broker.address(), "gauges", EVENTS_PER_SECOND, Gauges::spoilt);
    Deque<Fault> faults = new ArrayDeque<>();
    try (load) {
      for (Instant end = Instant.now().plus(LENGTH); Instant.now().isBefore(end); ) {
        if (faults.isEmpty()) {
          List<Fault> round = Arrays.asList(Fault.values());
          Collections.shuffle(round, random);
          faults.addAll(round);
        }
        submitWork();
        Thread.sleep(random.nextInt(2_000));
        strike(faults.peek());
        recover(load.produced());
        System.out.printf(
            "%s, at %,d events: %s%n",
            faults.remove(),
            load.produced(),
            footprints.take(oldest(), SMALL_DISK, folder.resolve("kafka")));
      }
    }
    checkTotals(load.produced());
    footprints.assertFlat();
  }

  /** A job that appends the next events, and now and then a compaction of all before it. */
  private void submitWork() throws Exception {
    int number = jobs.size();
    Path file =
        Files.write(
            folder.resolve("job" + number + ".json"),
            Gauges.events((long) number * EVENTS_PER_JOB, (number + 1L) * EVENTS_PER_JOB));
    jobs.put(
        api.json("POST", "/druid/indexer/v1/task", Gauges.batchSpec("batch", file, true, true, ""))
            .path("task")
            .asText(),
        number);
    if (number % 3 == 2) {
      api.json(
          "POST",
          "/druid/indexer/v1/task",
          Ingested.json("{'type':'compact','dataSource':'batch','interval':'2024/2026'}"));
    }
  }

  private void strike(Fault fault) throws Exception {
    List<Replica> stage = replicas.get(STAGES.get(random.nextInt(STAGES.size())));
    long millis = 5_000 + random.nextInt(20_000);
    switch (fault) {
      case KILL -> {
        stage.get(1).kill();
        Thread.sleep(millis);
        stage.get(1).start();
      }
      case FREEZE -> {
        Process sleeper = stage.get(random.nextInt(2)).process();
        Checkout.signal(sleeper, "STOP");
        Thread.sleep(millis);
        Checkout.signal(sleeper, "CONT");
      }
      case BROKER_RESTART -> {
        broker.close();
        Thread.sleep(millis);
        broker.start();
      }
      case STORAGE_OUTAGE -> {
        s3.close();
        Thread.sleep(millis);
        s3.start();
      }
      case FULL_DISK -> {
        Path ballast = SMALL_DISK.resolve("ballast");
        assertThatThrownBy(() -> Files.copy(new NullInputStream(Long.MAX_VALUE), ballast))
            .hasMessageContaining("No space");
        Thread.sleep(millis);
        Files.delete(ballast);
      }
    }
  }

  private void recover(long produced) throws Exception {
    for (String stream : STREAMS) {
      Checkout.eventually(stream + " to catch up")
          .pollInterval(Duration.ofSeconds(2))
          .until(() -> api.ledger(stream), ledger -> ledger.read() - ledger.inFlight() >= produced);
    }
    Checkout.eventually("the tasks to end")
        .pollInterval(Duration.ofSeconds(2))
        .until(() -> api.json("GET", "/druid/indexer/v1/runningTasks", "").isEmpty());
    assertThat(replicas.values()).allMatch(replica -> replica.process().isAlive());
  }

  private void checkTotals(long produced) throws Exception {
    recover(produced);
    try (DeepStorage storage = s3.open("deep")) {
      long broken = (produced + 999) / 1_000;
      long filtered = (produced + 998) / 1_000;
      for (String stream : STREAMS) {
        assertThat(api.ledger(stream))
            .extracting(
                Ledger::read, Ledger::stored, Ledger::filtered, Ledger::rejected, Ledger::lost)
            .containsExactly(produced, produced - broken - filtered, filtered, broken, 0L);
        // Compaction goes on, and may delete a file while it is being read.
        Checkout.eventually("the rows of " + stream)
            .until(() -> Published.read(storage, stream), any -> true)
            .assertHolds(LongStream.range(0, produced).filter(id -> id % 1_000 > 1));
      }
      for (JsonNode failed : api.json("GET", "/druid/indexer/v1/completeTasks", "")) {
        if (failed.hasNonNull("errorMsg")) {
          System.out.println(
              failed.path("id").asText() + " failed: " + failed.path("errorMsg").asText());
          jobs.remove(failed.path("id").asText());
        }
      }
      System.out.printf(
          "%,d events in each stream, and %d jobs that succeeded%n", produced, jobs.size());
      assertThat(jobs).isNotEmpty();
      Published.read(storage, "batch")
          .assertHolds(
              jobs.values().stream()
                  .flatMapToLong(
                      number ->
                          LongStream.range(
                              (long) number * EVENTS_PER_JOB, (number + 1L) * EVENTS_PER_JOB)));
    }
  }

  private List<Process> oldest() {
    return replicas.asMap().values().stream()
        .map(stage -> stage.iterator().next().process())
        .toList();
  }

  private Replica add(String service) {
    Map<String, String> settings = new HashMap<>(s3.settings("deep"));
    settings.put("MILLRACE_STATE_DIR", SMALL_DISK.resolve(service + replicas.size()).toString());
    settings.put("MILLRACE_UPKEEP_SETTLE_AFTER", "PT1M");
    settings.put("MILLRACE_UPKEEP_KEEP_COMPACTED", "PT2M");
    Replica replica = new Replica(service, broker.address(), folder, settings);
    replicas.put(service, replica);
    return replica;
  }
}
