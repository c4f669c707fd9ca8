package io.millrace.system.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Iterables;
import com.google.common.collect.LinkedListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Lists;
import io.millrace.fleet.ledger.Ledger;
import io.millrace.ingest.Ingested;
import io.millrace.storage.DeepStorage;
import io.millrace.system.fixtures.Api;
import io.millrace.system.fixtures.BrokerProcess;
import io.millrace.system.fixtures.Checkout;
import io.millrace.system.fixtures.EmbeddedZooKeeper;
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
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.LongPredicate;
import java.util.stream.LongStream;
import org.apache.commons.io.input.NullInputStream;
import org.awaitility.core.ConditionTimeoutException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Streams, jobs and compaction under faults that a seed chooses. {@code make soak} runs it.
 *
 * <p>The first replica of each service is never killed, so that a leak has time to show.
 */
@Tag("on-request")
class SoakIT {
  private static final Duration LENGTH = Duration.ofMinutes(Long.getLong("minutes", 30));
  private static final Path SMALL_DISK = Path.of(System.getProperty("small-disk"));
  private static final List<String> STAGES =
      List.of("connector-service", "parser-service", "rollup-service", "segment-writer");
  private static final String REALTIME = "realtime-service";
  private static final List<Feed> STREAMS =
      List.of(
          new Feed("rolled", true, "'publishPeriod':'PT10S','parquet':true,'live':false"),
          new Feed("plain", false, "'publishPeriod':'PT10S'"),
          new Feed("lasting", true, "'publishPeriod':'PT1M'"));
  private static final LongPredicate STORED = id -> id % 1_000 > 1;
  private static final int EVENTS_PER_SECOND = 1_000;
  private static final int EVENTS_PER_JOB = 20_000;

  private final Random random = new Random(Long.getLong("seed", 1));
  private final ListMultimap<String, Replica> replicas = LinkedListMultimap.create();
  private final Map<String, Integer> jobs = new LinkedHashMap<>();
  private final Footprints footprints = new Footprints();
  private final List<SqlWatch> watches = new CopyOnWriteArrayList<>();
  private final Repeater repeater = new Repeater();

  @TempDir private Path folder;
  private BrokerProcess broker;
  private S3Server s3;
  private EmbeddedZooKeeper zooKeeper;
  private DruidStandIn druid;
  private Api api;

  private record Feed(String name, boolean rollup, String tuning) {
    boolean isLive() {
      return !tuning.contains("'live':false");
    }
  }

  private enum Fault {
    KILL,
    FREEZE,
    SCALE,
    NO_REALTIME,
    BROKER_RESTART,
    STORAGE_OUTAGE,
    FULL_DISK
  }

  @BeforeEach
  void start() throws Exception {
    broker = new BrokerProcess(folder.resolve("kafka"));
    s3 = new S3Server(folder);
    zooKeeper = new EmbeddedZooKeeper(folder.resolve("zookeeper"));
    druid = new DruidStandIn();
    Files.writeString(folder.resolve("login"), DruidStandIn.LOGIN);
    repeater.every(Duration.ofMillis(500), () -> druid.discovered(zooKeeper.peons()));
    repeater.every(Duration.ofSeconds(5), () -> watches.forEach(SqlWatch::look));
    api = add("control-service").api();
    STAGES.forEach(stage -> List.of(add(stage), add(stage)));
    add(REALTIME);
    add(REALTIME);
    replicas.values().forEach(replica -> replica.api().awaitReady());
  }

  @AfterEach
  void stop() throws Exception {
    repeater.close();
    replicas.values().forEach(Replica::close);
    broker.close();
    s3.close();
    zooKeeper.close();
    druid.close();
  }

  @Test
  void everyTotalIsExactAndNothingGrows() throws Exception {
    Gauges.produce(broker.address(), "gauges", List.of());
    for (Feed stream : STREAMS) {
      api.json(
          "POST",
          "/druid/indexer/v1/supervisor",
          Gauges.streamSpec(stream.name, "gauges", broker.address(), stream.rollup, stream.tuning));
    }
    Load load = new Load(broker.address(), "gauges", EVENTS_PER_SECOND, Gauges::spoilt);
    STREAMS.forEach(
        stream -> watches.add(new SqlWatch(api, stream.name, !stream.rollup, load, STORED)));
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
        Iterables.getLast(watches).awaitLiveRows();
        System.out.printf(
            "%s, at %,d events: %s%n",
            faults.remove(),
            load.produced(),
            footprints.take(oldest(), SMALL_DISK, folder.resolve("kafka")));
      }
    } catch (ConditionTimeoutException e) {
      System.out.printf(
          "after %s, at %,d events: %s%n",
          faults.peek(), load.produced(), api.get("/millrace/v1/status").body());
      throw e;
    }
    checkTotals(load.produced());
    checkHandOffs();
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

  /** What befalls a stage befalls the realtime service too. */
  private void strike(Fault fault) throws Exception {
    List<String> services = List.of(STAGES.get(random.nextInt(STAGES.size())), REALTIME);
    long millis = 5_000 + random.nextInt(20_000);
    switch (fault) {
      case KILL -> {
        List<Replica> victims = services.stream().map(each -> replicas.get(each).get(1)).toList();
        Replica.killAll(victims);
        Thread.sleep(millis);
        victims.forEach(Replica::start);
      }
      case FREEZE ->
          freeze(
              services.stream().map(each -> replicas.get(each).get(random.nextInt(2))).toList(),
              millis);
      case SCALE -> {
        List<Replica> added = services.stream().map(this::add).toList();
        added.forEach(replica -> replica.api().awaitReady());
        Thread.sleep(millis);
        added.forEach(Replica::stop);
        replicas.values().removeAll(added);
      }
      case NO_REALTIME -> freeze(replicas.get(REALTIME), millis);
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

  private static void freeze(List<Replica> sleepers, long millis) throws Exception {
    for (Replica sleeper : sleepers) {
      Checkout.signal(sleeper.process(), "STOP");
    }
    Thread.sleep(millis);
    for (Replica sleeper : sleepers) {
      Checkout.signal(sleeper.process(), "CONT");
    }
  }

  /** The lasting stream is not waited for, so that the next fault finds its segments open. */
  private void recover(long produced) throws Exception {
    awaitPublished("rolled", produced);
    awaitPublished("plain", produced);
    watches.forEach(SqlWatch::awaitAll);
    Checkout.eventually("the tasks to end")
        .pollInterval(Duration.ofSeconds(2))
        .until(() -> api.json("GET", "/druid/indexer/v1/runningTasks", "").isEmpty());
    assertThat(replicas.values()).allMatch(replica -> replica.process().isAlive());
  }

  private void awaitPublished(String stream, long produced) {
    Checkout.eventually("%s to publish %,d events".formatted(stream, produced))
        .pollInterval(Duration.ofSeconds(2))
        .until(() -> api.ledger(stream), ledger -> ledger.read() - ledger.inFlight() >= produced);
  }

  private void checkHandOffs() {
    for (Feed stream : STREAMS) {
      long segments = druid.everAnnounced(stream.name);
      System.out.printf("%s: %d segments were announced%n", stream.name, segments);
      assertThat(segments > 0).as("whether %s was live", stream.name).isEqualTo(stream.isLive());
      Checkout.eventually("the hand-offs of " + stream.name)
          .until(() -> druid.announced(stream.name) == 0);
    }
    watches.forEach(SqlWatch::awaitAll);
    watches.forEach(System.out::println);
  }

  private void checkTotals(long produced) throws Exception {
    awaitPublished("lasting", produced);
    recover(produced);
    try (DeepStorage storage = s3.open("deep")) {
      long broken = (produced + 999) / 1_000;
      long filtered = (produced + 998) / 1_000;
      for (String stream : Lists.transform(STREAMS, Feed::name)) {
        assertThat(api.ledger(stream))
            .extracting(
                Ledger::read, Ledger::stored, Ledger::filtered, Ledger::rejected, Ledger::lost)
            .containsExactly(produced, produced - broken - filtered, filtered, broken, 0L);
        // Compaction goes on, and may delete a file while it is being read.
        Checkout.eventually("the rows of " + stream)
            .until(() -> Published.read(storage, stream), any -> true)
            .assertHolds(LongStream.range(0, produced).filter(STORED));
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
    settings.put("MILLRACE_DRUID_METADATA_URL", druid.store().url());
    settings.put("MILLRACE_DRUID_USER", druid.store().user());
    settings.put("MILLRACE_DRUID_COORDINATOR_URL", druid.coordinatorUrl());
    settings.put("MILLRACE_DRUID_ZOOKEEPER", zooKeeper.address());
    settings.put("MILLRACE_REALTIME_CREDENTIALS_FILE", folder.resolve("login").toString());
    Replica replica = new Replica(service, broker.address(), folder, settings);
    replicas.put(service, replica);
    return replica;
  }
}
