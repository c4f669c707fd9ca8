package io.millrace.system.benchmarks;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.util.concurrent.Uninterruptibles;
import io.millrace.system.fixtures.Api;
import io.millrace.system.fixtures.BrokerProcess;
import io.millrace.system.fixtures.Checkout;
import io.millrace.system.fixtures.Gauges;
import io.millrace.system.fixtures.Load;
import io.millrace.system.fixtures.Replica;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.GroupListing;
import org.apache.kafka.clients.admin.NewTopic;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Measures the services as separate processes, with their production JVM options and partition
 * count.
 */
class ScalingBench {
  private static final List<String> STAGES =
      List.of("parser-service", "rollup-service", "segment-writer");
  private static final Duration PERIOD = Duration.ofSeconds(5);
  private static final int BUSY = 100_000;
  private static final int LIGHT = 10_000;

  private final ListMultimap<String, Replica> replicas = ArrayListMultimap.create();
  private final SoftAssertions targets = new SoftAssertions();
  @TempDir private Path folder;
  private BrokerProcess broker;
  private Admin admin;
  private Api api;
  private Load load;
  private volatile int hoursSpread = 1;

  @BeforeEach
  void start() throws Exception {
    broker = new BrokerProcess(folder.resolve("kafka"));
    admin = Admin.create(Map.of("bootstrap.servers", broker.address()));
    api = add("control-service").api();
    STAGES.forEach(this::add);
    admin.createTopics(List.of(new NewTopic("gauges", 4, (short) 1))).all().get();
    api.submit(
        "supervisor",
        Gauges.streamSpec("gauges", "gauges", "", true, "'publishPeriod':'" + PERIOD + "'"));
    // Times follow the clock, as a live stream's do.
    load =
        new Load(
            broker.address(),
            "gauges",
            LIGHT,
            id ->
                "{\"ts\":"
                    + (System.currentTimeMillis() - id % hoursSpread * 3_600_000)
                    + ",\"site\":\"site"
                    + id * 31 % 200_003
                    + "\",\"litres\":"
                    + Gauges.litres(id)
                    + "}");
    awaitProgress();
  }

  @AfterEach
  void stop() {
    try {
      load.close();
      Checkout.eventually("every event")
          .until(() -> api.ledger("gauges").stored() == load.produced());
    } finally {
      replicas.values().forEach(Replica::close);
      admin.close(Duration.ZERO);
      broker.close();
    }
    targets.assertAll();
  }

  @Test
  void pauses() throws Exception {
    // With many intervals, and a datasource that goes straight to the writers, every partition
    // always has work.
    hoursSpread = 36;
    load.setRate(2_000);
    api.submit(
        "supervisor",
        Gauges.streamSpec("plain", "gauges", "", false, "'publishPeriod':'" + PERIOD + "'"));
    Checkout.eventually("the second datasource").until(() -> api.ledger("plain").stored() > 0);
    List<String> groups =
        admin.listGroups().all().get().stream()
            .map(GroupListing::groupId)
            .filter(id -> id.matches("millrace\\.(stream.*|rollup|writer)"))
            .toList();
    try (PauseWatch watch = new PauseWatch(admin, groups)) {
      for (String stage : STAGES) {
        List<Replica> running = replicas.get(stage);
        double up = pause(watch, () -> add(stage));
        double restart =
            pause(
                watch,
                () -> {
                  running.get(0).stop();
                  running.get(0).start();
                  running.get(0).api().awaitReady();
                });
        double down = pause(watch, () -> running.remove(0).stop());
        pause(watch, () -> add(stage));
        double kill =
            pause(
                watch,
                () -> {
                  running.remove(0).kill();
                  Uninterruptibles.sleepUninterruptibly(PERIOD.multipliedBy(3));
                });
        System.out.printf("| `%s` | %.1f | %.1f | %.1f | %.1f |%n", stage, up, down, restart, kill);
        targets.assertThat(List.of(up, down, restart)).allMatch(seconds -> seconds < 10);
        targets.assertThat(kill).isLessThan(30);
      }
    }
  }

  @Test
  void balance() throws Exception {
    load.setRate(BUSY);
    double alone = measure(STAGES.get(0), 0);
    for (String stage : STAGES) {
      IntStream.range(0, 3).forEach(more -> add(stage));
      measure(stage, alone);
      IntStream.range(0, 3).forEach(fewer -> replicas.get(stage).remove(1).stop());
    }
  }

  /**
   * Returns the CPU microseconds for each event, of all services and the broker, over ten periods.
   */
  private double measure(String stage, double alone) throws Exception {
    // New JVMs first compile their hot code.
    Thread.sleep(PERIOD.multipliedBy(12).toMillis());
    double[] before = work(stage);
    long cpuBefore = cpuMicros();
    long producedBefore = load.produced();
    Thread.sleep(PERIOD.multipliedBy(10).toMillis());
    double perEvent = (double) (cpuMicros() - cpuBefore) / (load.produced() - producedBefore);
    double[] after = work(stage);
    double total = Arrays.stream(after).sum() - Arrays.stream(before).sum();
    List<Long> shares =
        IntStream.range(0, after.length)
            .mapToObj(i -> Math.round(100 * (after[i] - before[i]) / total))
            .toList();
    System.out.printf("| %d of `%s` | %s %% | %.2f µs |%n", after.length, stage, shares, perEvent);
    if (after.length > 1) {
      targets.assertThat(shares).allMatch(share -> share >= 15 && share <= 35);
      targets.assertThat(perEvent).isLessThan(1.25 * alone);
    }
    return perEvent;
  }

  private double[] work(String stage) throws Exception {
    double[] events = new double[replicas.get(stage).size()];
    for (int i = 0; i < events.length; i++) {
      events[i] = replicas.get(stage).get(i).api().metric("millrace_stage_events_total");
    }
    return events;
  }

  private long cpuMicros() {
    return Stream.concat(
            replicas.values().stream().map(Replica::process), Stream.of(broker.process()))
        .mapToLong(process -> process.info().totalCpuDuration().orElseThrow().toNanos() / 1_000)
        .sum();
  }

  private double pause(PauseWatch watch, Runnable change) {
    watch.takeLongestSeconds();
    change.run();
    awaitProgress();
    return watch.takeLongestSeconds();
  }

  private void awaitProgress() {
    long target = load.produced() + 1;
    Checkout.eventually("progress").until(() -> api.ledger("gauges").stored() >= target);
  }

  private Replica add(String service) {
    Replica replica =
        new Replica(
            service,
            broker.address(),
            folder,
            Map.of("JAVA_OPTS", "", "MILLRACE_PARTITIONS", "12"));
    replicas.put(service, replica);
    replica.api().awaitReady();
    return replica;
  }
}
