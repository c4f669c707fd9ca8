package io.millrace.system.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Maps;
import io.millrace.fleet.kafka.Broker;
import io.millrace.fleet.protocol.Counter;
import io.millrace.fleet.protocol.JobSpec;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.streams.AppSpec;
import io.millrace.spec.SpecException;
import io.millrace.system.fixtures.FleetFixture;
import io.millrace.system.fixtures.Gauges;
import io.millrace.system.fixtures.InProcessFleet;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.apache.kafka.clients.admin.MemberDescription;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Whatever befalls another datasource, a healthy stream publishes within twice its period. */
@Isolated
@Execution(ExecutionMode.SAME_THREAD)
class IsolationIT extends FleetFixture {
  private static final Duration PERIOD = Duration.ofSeconds(5);

  private HealthyStream healthy;

  @BeforeEach
  void feedAHealthyStream() {
    fleet.set("publish-period", PERIOD.toString());
    fleet.startAll();
    healthy = new HealthyStream(fleet);
  }

  @AfterEach
  void checkTheHealthyStream() throws IOException, InterruptedException {
    try (HealthyStream stream = healthy) {
      assertThat(stream.finish()).isLessThanOrEqualTo(PERIOD.multipliedBy(2));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"sick", "sick/catalog"})
  void aFileInPlaceOfAFolderParksOnlyItsDatasource(String path) throws IOException {
    String topic = startStream("sick");
    Path obstacle = fleet.deepStorage().resolve(path);
    Files.createDirectories(obstacle.getParent());
    Files.writeString(obstacle, "in the way");

    Gauges.produce(InProcessFleet.servers(), topic, Gauges.events(0, 100));

    fleet.awaitProblem(" of sick: " + obstacle);
    awaitHealthyEvents(30);
    assertThat(fleet.client().ledger("sick").orElseThrow().stored()).isZero();
    Files.delete(obstacle);
    fleet.awaitPublished("sick", 100);
    fleet.published("sick").assertHolds(LongStream.range(0, 100));
  }

  @Test
  void aHugeExpressionIsRefusedAndFailsOnlyAJobThatWasStoredWithIt() throws IOException {
    Path file = Files.write(folder.resolve("events.json"), Gauges.events(0, 100));
    String job = Gauges.batchSpec("sick", file, true, false, "");
    String transform =
        job.replace(
            "\"transformSpec\":{",
            "\"transformSpec\":{\"transforms\":[{\"type\":\"expression\",\"name\":\"litres\",\"expression\":\"%s\"}],"
                .formatted(terms("litres", " + ", 3_000)));
    String filter =
        job.replace(
            "{\"type\":\"selector\",\"dimension\":\"site\",\"value\":\"test\"}",
            "{\"type\":\"expression\",\"expression\":\"%s\"}"
                .formatted(terms("litres == 1", " || ", 2_000)));

    for (String spec : List.of(transform, filter)) {
      assertThatThrownBy(() -> fleet.submitJob(spec))
          .isInstanceOf(SpecException.class)
          .hasMessageContaining("nests over 1,000");
    }
    PipelineId stored = new PipelineId("sick", "accepted_by_an_earlier_release");
    fleet
        .client()
        .send(new JobSpec.Batch(stored, transform, folder.toString(), 1, List.of(), null, false));

    assertThat(fleet.finish(stored).job().failure()).contains("nests over 1,000");
    assertThat(fleet.run(job).job().failure()).isNull();
    fleet.published("sick").assertHolds(LongStream.range(0, 100));
  }

  @Test
  void eventsSpreadOverMillenniaMakeOnlyTheirOwnStreamLate() {
    String topic = startStream("hog");
    long step = Duration.ofDays(40).toMillis();

    Gauges.produce(
        InProcessFleet.servers(),
        topic,
        LongStream.range(0, 30_000)
            .mapToObj(id -> "{\"ts\":%d,\"site\":\"a\",\"litres\":1}".formatted(id * step))
            .toList());

    fleet.awaitProblem(" of hog: rows have waited for over a publish period");
    awaitHealthyEvents(75);
    assertThat(fleet.client().state(PipelineId.stream("hog")).counts().get(Counter.UPLOADED))
        .isPositive();
  }

  @Test
  void aFifthStreamRestartsNoOther() {
    List<String> before = members();
    Map<String, String> topics =
        Maps.toMap(List.of("second", "third", "fourth", "fifth"), this::startStream);

    topics
        .values()
        .forEach(topic -> Gauges.produce(InProcessFleet.servers(), topic, Gauges.events(0, 10)));
    topics.keySet().forEach(datasource -> fleet.awaitPublished(datasource, 10));

    assertThat(members()).hasSize(1).isEqualTo(before);
  }

  private String startStream(String datasource) {
    String topic = fleet.newTopic(1);
    fleet.submitStream(Gauges.streamSpec(datasource, topic, InProcessFleet.servers(), true, ""));
    return topic;
  }

  /** Five come each second. */
  private void awaitHealthyEvents(int more) {
    long stored = fleet.client().ledger(HealthyStream.DATASOURCE).orElseThrow().stored();
    fleet.awaitLedger(HealthyStream.DATASOURCE, ledger -> ledger.stored() >= stored + more);
  }

  /** A consumer that starts again has another id. */
  private List<String> members() {
    String group =
        fleet.fleet().settings().name()
            + "."
            + AppSpec.streamName(HealthyStream.DATASOURCE, healthy.topic());
    return Broker.await(fleet.admin().describeConsumerGroups(List.of(group)).all())
        .get(group)
        .members()
        .stream()
        .map(MemberDescription::consumerId)
        .toList();
  }

  private static String terms(String term, String operator, int count) {
    return String.join(operator, Collections.nCopies(count, term));
  }
}
