package io.millrace.system.faults;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Sets;
import com.google.common.util.concurrent.Uninterruptibles;
import io.millrace.catalog.Manifests;
import io.millrace.fleet.ledger.Ledger;
import io.millrace.storage.DeepStorage;
import io.millrace.storage.LocalStorage;
import io.millrace.system.fixtures.Api;
import io.millrace.system.fixtures.BrokerProcess;
import io.millrace.system.fixtures.Checkout;
import io.millrace.system.fixtures.Gauges;
import io.millrace.system.fixtures.Published;
import io.millrace.system.fixtures.Replica;
import io.millrace.system.fixtures.S3Server;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Two replicas of each stage, as separate processes, under faults while events flow.
 *
 * <p>One topic feeds a datasource that rolls up and one that does not. With {@code -Dfaults=all}
 * there are ten times the events, every stage is scaled and frozen, and S3 is gone for a minute.
 */
@Order(1)
class FaultIT {
  private static final boolean LONG_FORM = "all".equals(System.getProperty("faults"));
  private static final boolean ON_S3 = System.getProperty("storage", "s3").equals("s3");
  private static final long EVENTS = LONG_FORM ? 2_000_000 : 200_000;
  private static final String PARSER = "parser-service";
  private static final String ROLLUP = "rollup-service";
  private static final String WRITER = "segment-writer";
  private static final List<String> STAGES = List.of(PARSER, ROLLUP, WRITER);
  private static final List<String> DATASOURCES = List.of("rolled", "plain");

  private final ListMultimap<String, Replica> replicas = ArrayListMultimap.create();
  @TempDir private Path folder;
  private BrokerProcess broker;
  private S3Server s3;
  private DeepStorage storage;
  private Admin admin;
  private Api api;
  private long sent;
  private boolean killedInTheGap;

  private interface Action {
    void run() throws Exception;
  }

  /** A quiet fault strikes after its share of the events is read, and any other in their midst. */
  private record Fault(String name, boolean quiet, Action action) {}

  @BeforeEach
  void start() {
    broker = new BrokerProcess(folder.resolve("kafka"));
    // The server keeps the bucket "deep" as the folder of that name, where uploads can be watched.
    s3 = new S3Server(folder);
    storage = ON_S3 ? s3.open("deep") : new LocalStorage(folder.resolve("deep"));
    admin = Admin.create(Map.of("bootstrap.servers", broker.address()));
    api = add("control-service").api();
  }

  @AfterEach
  void stop() {
    replicas.values().forEach(Replica::close);
    admin.close(Duration.ZERO);
    broker.close();
    storage.close();
    s3.close();
  }

  @Test
  void everyEventIsPublishedOnceWhateverFails() throws Exception {
    STAGES.forEach(stage -> List.of(add(stage), add(stage)));
    replicas.values().forEach(replica -> replica.api().awaitReady());
    admin.createTopics(List.of(new NewTopic("gauges", 4, (short) 1))).all().get();
    for (String datasource : DATASOURCES) {
      String spec =
          Gauges.streamSpec(
              datasource,
              "gauges",
              broker.address(),
              datasource.equals("rolled"),
              "'publishPeriod':'PT4S'");
      assertThat(api.submit("supervisor", spec).statusCode()).isEqualTo(200);
    }

    List<Fault> faults = faults();
    for (int i = 0; i < faults.size(); i++) {
      strike(faults.get(i), EVENTS * (i + 1) / faults.size());
    }

    assertThat(killedInTheGap).as("a kill left an upload that was never committed").isTrue();
    for (String datasource : DATASOURCES) {
      Ledger ledger = api.ledger(datasource);
      long each = EVENTS / 1_000;
      assertThat(
              List.of(
                  ledger.read(),
                  ledger.stored(),
                  ledger.filtered(),
                  ledger.rejected(),
                  ledger.inFlight(),
                  ledger.lost()))
          .containsExactly(EVENTS, EVENTS - 2 * each, each, each, 0L, 0L);
      Published.read(storage, datasource)
          .assertHolds(LongStream.range(0, EVENTS).filter(id -> id % 1_000 > 1));
    }
  }

  @Test
  void aJobGoesOnWhenItsConnectorIsKilled() throws Exception {
    int events = 1_000_000;
    Path file = folder.resolve("gauges.json.gz");
    try (PrintStream out =
        new PrintStream(
            new BufferedOutputStream(new GZIPOutputStream(Files.newOutputStream(file))),
            false,
            UTF_8)) {
      LongStream.range(0, events).forEach(id -> out.println(Gauges.event(id)));
    }
    Replica connector = add("connector-service");
    STAGES.forEach(this::add);
    replicas.values().forEach(replica -> replica.api().awaitReady());
    TopicPartition raw = new TopicPartition("millrace.raw", 0);

    api.submit("task", Gauges.batchSpec("batch", file, false, false, ""));
    await()
        .atMost(Duration.ofMinutes(1))
        .pollInterval(Duration.ofMillis(5))
        .until(
            () ->
                admin
                        .listOffsets(Map.of(raw, OffsetSpec.latest()))
                        .partitionResult(raw)
                        .get()
                        .offset()
                    > 6);
    connector.kill();
    assertThat(api.ledger("batch").read()).isLessThan(events);
    connector.start();

    Checkout.eventually("the job to publish").until(() -> api.ledger("batch").stored() > 0);
    Published.read(storage, "batch").assertHolds(LongStream.range(0, events));
  }

  private List<Fault> faults() {
    List<Fault> faults = new ArrayList<>();
    faults.add(new Fault("no fault", false, () -> {}));
    for (String stage : LONG_FORM ? STAGES : List.of(PARSER, ROLLUP)) {
      faults.add(
          new Fault("kill -9 " + stage, false, () -> restart(replicas.get(stage).subList(0, 1))));
    }
    // The gap is a fraction of a second, so there is a second try in case the first misses it.
    faults.addAll(
        Collections.nCopies(
            2,
            new Fault("kill -9 between upload and commit", false, this::killWritersAfterAnUpload)));
    for (String stage : LONG_FORM ? STAGES : List.of(ROLLUP)) {
      faults.add(new Fault("add a " + stage, false, () -> add(stage).api().awaitReady()));
      faults.add(new Fault("remove a " + stage, false, () -> replicas.get(stage).remove(0).stop()));
    }
    faults.add(new Fault("restart the broker", false, this::restartBroker));
    if (ON_S3) {
      faults.add(new Fault("S3 unreachable", false, this::loseStorage));
    }
    for (String stage : LONG_FORM ? STAGES : List.of(WRITER)) {
      faults.add(new Fault("freeze a quiet " + stage, true, () -> freeze(stage)));
    }
    faults.add(new Fault("no fault", false, () -> {}));
    return faults;
  }

  private void strike(Fault fault, long upTo) throws Exception {
    Instant began = Instant.now();
    long from = sent;
    sent = upTo;
    CompletableFuture<Void> producer =
        CompletableFuture.runAsync(
            () -> Gauges.produce(broker.address(), "gauges", paced(from, upTo)));
    long enough = fault.quiet ? upTo : from + 1;
    Checkout.eventually("events before " + fault.name)
        .until(() -> api.ledger("rolled").read() >= enough);
    fault.action.run();
    producer.get();
    awaitAllPublished(fault.name);
    System.out.printf(
        "%s: %,d events so far, settled after %d s%n",
        fault.name, sent, Duration.between(began, Instant.now()).toSeconds());
  }

  /** Spread over some seconds. */
  private static Iterable<String> paced(long from, long to) {
    return () ->
        LongStream.range(from, to)
            .mapToObj(
                id -> {
                  if ((id - from) % ((to - from) / 60) == 0) {
                    Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(100));
                  }
                  return Gauges.spoilt(id);
                })
            .iterator();
  }

  private void awaitAllPublished(String after) throws Exception {
    for (String datasource : DATASOURCES) {
      Checkout.eventually(datasource + " to settle after " + after)
          .untilAsserted(
              () ->
                  assertThat(api.ledger(datasource))
                      .matches(ledger -> ledger.read() >= sent && ledger.inFlight() == 0));
      assertThat(api.ledger(datasource).lost()).isZero();
    }
  }

  private Replica add(String service) {
    Replica replica =
        new Replica(service, broker.address(), folder, ON_S3 ? s3.settings("deep") : Map.of());
    replicas.put(service, replica);
    return replica;
  }

  private static void restart(List<Replica> victims) {
    Replica.killAll(victims);
    victims.forEach(Replica::start);
    victims.forEach(replica -> replica.api().awaitReady());
  }

  /** The kill has landed in the gap if the upload that it followed is never published. */
  private void killWritersAfterAnUpload() throws Exception {
    if (killedInTheGap) {
      return;
    }
    Set<String> before = uploads();
    await()
        .atMost(Duration.ofMinutes(1))
        .pollInterval(Duration.ofMillis(1))
        .ignoreExceptions()
        .until(() -> !before.containsAll(uploads()));
    Replica.killAll(replicas.get(WRITER));
    Set<String> interrupted = new HashSet<>(Sets.difference(uploads(), before));
    restart(replicas.get(WRITER));
    awaitAllPublished("the kill");
    for (String datasource : DATASOURCES) {
      new Manifests(storage)
          .load(datasource)
          .referenced()
          .forEach(file -> interrupted.remove(file.path()));
    }
    killedInTheGap = !interrupted.isEmpty();
  }

  private Set<String> uploads() throws IOException {
    Path deep = folder.resolve("deep");
    try (Stream<Path> files = Files.walk(deep)) {
      return files
          .filter(file -> file.endsWith("index.zip"))
          .map(file -> deep.relativize(file).toString())
          .collect(Collectors.toSet());
    }
  }

  private void loseStorage() throws Exception {
    s3.close();
    Instant back = Instant.now().plusSeconds(LONG_FORM ? 60 : 10);
    Checkout.eventually("the lost storage to be reported")
        .until(
            () -> health("ready").contains("waiting to try again") && Instant.now().isAfter(back));
    assertThat(health("live")).doesNotContain("DOWN");
    s3.start();
  }

  private String health(String probe) throws Exception {
    return replicas.get(WRITER).get(0).api().get("/q/health/" + probe).body()
        + replicas.get(WRITER).get(1).api().get("/q/health/" + probe).body();
  }

  private void restartBroker() {
    broker.close();
    Api watcher = replicas.get(ROLLUP).get(0).api();
    Checkout.eventually("the lost broker to be reported")
        .until(() -> watcher.get("/q/health/ready").body().contains("cannot reach"));
    broker.start();
  }

  /** It holds staged rows whose time comes while it sleeps, so it wakes wanting to send them. */
  private void freeze(String stage) throws Exception {
    String group =
        Map.of(PARSER, "millrace.parser", ROLLUP, "millrace.rollup", WRITER, "millrace.writer")
            .get(stage);
    Callable<Integer> members =
        () -> admin.describeConsumerGroups(List.of(group)).all().get().get(group).members().size();
    Replica sleeper = replicas.get(stage).get(0);
    Checkout.signal(sleeper.process(), "STOP");
    Checkout.eventually("its work to move").until(members, count -> count == 1);
    awaitAllPublished("the freeze");
    Checkout.signal(sleeper.process(), "CONT");
    Checkout.eventually("it to join again").until(members, count -> count == 2);
  }
}
