package io.millrace.system.rejects;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.fleet.admin.Submitter;
import io.millrace.fleet.kafka.Broker;
import io.millrace.fleet.protocol.Counter;
import io.millrace.fleet.streams.AppSpec;
import io.millrace.ingest.Ingested;
import io.millrace.system.fixtures.Checkout;
import io.millrace.system.fixtures.Gauges;
import io.millrace.system.fixtures.InProcessFleet;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Replays of a stream's rejects, beside resets and jobs. */
class StreamReplayTest extends RejectsFixture {
  private static final String SPEC =
      """
      {'type':'%s','dataSchema':{'dataSource':'gauges','timestampSpec':{'column':'ts','format':'%s'},
        'transformSpec':{'transforms':[{'type':'expression','name':'litres','expression':'litres * %d'}]},
        'dimensionsSpec':{'dimensions':[{'type':'long','name':'litres'}]},'granularitySpec':{'rollup':false}},
       'ioConfig':{%s,'inputFormat':{'type':'csv','columns':['ts','litres']}}}""";
  private static final List<String> EVENTS =
      List.of("1970-01-01T01:00,10", "1970-01-01T02:00,20", "1970-01-01T03:00,30");
  private static final List<String> ROWS = List.of("3600000 [10]", "7200000 [20]", "10800000 [30]");

  private String topic;

  @BeforeEach
  void rejectEveryEvent() {
    topic = fleet.newTopic(1);
    Gauges.produce(InProcessFleet.servers(), topic, EVENTS);
    fleet.submitStream(stream("millis"));
    fleet.awaitPublished("gauges", 3);
  }

  @Test
  void whatIsRejectedAgainAfterAResetIsStoredOnce() throws IOException {
    readAgainFrom(1, "millis", 5);
    assertThat(groups()).containsExactly("timestamp ts 3 of 3");
    replay(stream("auto"));
    assertThat(fleet.rows("gauges")).isEqualTo(ROWS);

    readAgainFrom(0, "millis", 8);
    replay(stream("auto"));

    assertThat(fleet.rows("gauges")).isEqualTo(ROWS);
    assertThat(groups()).containsExactly("replaced null 3 of 3");
  }

  @Test
  void soIsWhatIsRejectedAgainAfterItsGroupWasMovedByHand() throws IOException {
    fleet.suspend("gauges");
    String group = fleet.fleet().settings().name() + "." + AppSpec.streamName("gauges", topic);
    Broker.await(
        fleet
            .admin()
            .alterConsumerGroupOffsets(
                group, Map.of(new TopicPartition(topic, 0), new OffsetAndMetadata(1)))
            .all());
    Gauges.produce(
        InProcessFleet.servers(), topic, List.of("1970-01-01T04:00,40\n1970-01-01T04:00,40"));
    fleet.submitStream(stream("millis"));
    fleet.awaitPublished("gauges", 7);

    replay(stream("auto"));

    assertThat(fleet.rows("gauges"))
        .containsAll(ROWS)
        .endsWith("14400000 [40]", "14400000 [40]")
        .hasSize(5);
  }

  @Test
  void whatTheMendedStreamStoresAfterAResetIsNotReplayed() throws IOException {
    replay(null);
    readAgainFrom(1, "auto", 5);

    replay(null);

    assertThat(fleet.rows("gauges")).containsExactlyInAnyOrderElementsOf(ROWS);
  }

  @Test
  void aRejectStandsAgainIfTheStreamSkipsItAfterAll() throws IOException {
    reset(1);
    assertThat(groups()).containsExactly("timestamp ts 1 of 3");
    replay(stream("auto"));
    assertThat(fleet.rows("gauges")).hasSize(1);

    reset(3);
    replay(stream("auto"));

    assertThat(fleet.rows("gauges")).isEqualTo(ROWS);
  }

  @Test
  void eachRejectIsReadByTheSpecOfWhatRejectedIt() throws IOException {
    Files.writeString(file, "86400000,1\n1970-01-02T01:00,2\n");
    fleet.submitStream(stream("auto"));
    fleet.run(job(file, "millis", 1_000));

    replay(null);
    assertThat(fleet.rows("gauges")).containsAll(ROWS).hasSize(4);

    Submitter.Accepted ofStream =
        fleet.fleet().submitters().forOperator().replay("gauges", stream("auto"));
    assertThat(ofStream.warnings()).singleElement().asString().contains("does not mend the job");
    assertThat(fleet.finish(ofStream.id()).counts().get(Counter.STORED)).isZero();

    replay(job(file, "auto", 1_000));
    assertThat(fleet.rows("gauges")).contains("90000000 [2000]").hasSize(5);
  }

  @Test
  void aMendedSpecLeavesOtherPipelinesRejectsToTheirOwn() throws IOException {
    Files.writeString(file, "86400000,1\n1970-01-02T01:00,2\n");
    fleet.run(job(file, "millis", 1_000));

    assertThatThrownBy(() -> replay(job(folder.resolve("other.csv"), "auto", 1)))
        .hasMessageContaining("the rejects are those of the stream and the job");
    replay(job(file, "auto", 1_000));

    assertThat(fleet.rows("gauges")).containsExactly("86400000 [1000]", "90000000 [2000]");
    replay(job(file, "auto", 1_000));
    assertThat(groups()).as("after the same replay again").containsExactly("timestamp ts 3 of 3");
  }

  @Test
  void theSpecOfAnotherTopicDoesNotReadThem() throws IOException {
    fleet.submitStream(stream("auto").replace(topic, fleet.newTopic(1)).replace("* 1", "* 1000"));

    assertThat(replay(null).counts().get(Counter.STORED)).isZero();
    assertThat(fleet.fleet().rejects().events("gauges", 1).get(0).reason())
        .contains("no longer reads " + topic);

    replay(stream("auto"));
    assertThat(fleet.rows("gauges")).isEqualTo(ROWS);
  }

  private void reset(long offset) {
    fleet.reset("gauges", Map.of(0, offset));
    Checkout.eventually("the reset to be committed")
        .until(() -> fleet.catalog("gauges").offsets(topic, null).equals(Map.of(0, offset)));
  }

  private void readAgainFrom(long offset, String timeFormat, long read) {
    fleet.reset("gauges", Map.of(0, offset));
    fleet.submitStream(stream(timeFormat));
    fleet.awaitPublished("gauges", read);
  }

  private String stream(String timeFormat) {
    return Ingested.json(
        SPEC.formatted(
            "kafka", timeFormat, 1, "'topic':'%s','useEarliestOffset':true".formatted(topic)));
  }

  private static String job(Path input, String timeFormat, int factor) {
    String source =
        "'appendToExisting':true,'inputSource':{'type':'local','files':['%s']}".formatted(input);
    return Ingested.json(SPEC.formatted("index", timeFormat, factor, source));
  }
}
