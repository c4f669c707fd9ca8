package io.millrace.system.rejects;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Ascii;
import io.millrace.fleet.admin.Submitter;
import io.millrace.fleet.ledger.Ledger;
import io.millrace.fleet.protocol.Counter;
import io.millrace.fleet.rejects.RejectGroup;
import io.millrace.ingest.Ingested;
import io.millrace.system.fixtures.Gauges;
import io.millrace.system.fixtures.InProcessFleet;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RejectsTest extends RejectsFixture {
  private static final String SCHEMA =
      "'dataSchema':{'dataSource':'gauges','timestampSpec':{'column':'%s','format':'millis'},'dimensionsSpec':{'dimensions':['site']},'granularitySpec':{'rollup':false}}";
  private static final String STREAM =
      "{'type':'kafka',"
          + SCHEMA.formatted("ts")
          + ",'ioConfig':{'topic':'%s','useEarliestOffset':true,'inputFormat':{'type':'csv','columns':['site','ts']}}}";
  private static final String REINDEX =
      "{'type':'index',"
          + SCHEMA.formatted("__time")
          + ",'ioConfig':{'inputSource':{'type':'druid','dataSource':'gauges','interval':'1970/1971'}}}";

  @Test
  void aReplayStoresEachMendedEventOnce() throws IOException {
    fleet.run(spec("millis", ""));
    assertThat(groups()).containsExactly("timestamp ts 4 of 4", "malformed null 1 of 1");

    assertThat(replay(null).counts().get(Counter.REJECTED)).isEqualTo(5);
    assertThat(groups()).containsExactly("timestamp ts 4 of 4", "malformed null 1 of 1");
    assertThat(replay(spec("auto", "")).counts().get(Counter.STORED)).isEqualTo(3);
    assertThat(replay(null).counts().get(Counter.STORED)).isZero();

    assertThat(fleet.rows("gauges"))
        .map(row -> Ascii.truncate(row, 16, ""))
        .containsExactly("1 [weir]", "86400000 [mill]", "172800000 [race]", "259200000 [xxxxx");
    assertThat(fleet.fleet().rejects().events("gauges", 2))
        .extracting(each -> Path.of(each.origin()).getFileName() + " " + each.event())
        .containsExactly("gauges.csv:6 lock;never", "gauges.csv:7 pool;2;surplus");
    Ledger ledger = fleet.client().ledger("gauges").orElseThrow();
    assertThat(List.of(ledger.read(), ledger.stored(), ledger.rejected(), ledger.lost()))
        .containsExactly(6L, 4L, 2L, 0L);
    assertThat(ledger.firstRejects()).extracting(each -> each.origin()).doesNotHaveDuplicates();
  }

  /** The job's own rows are on the first day. Running it again replaces only that. */
  @ParameterizedTest
  @CsvSource({"1970-01-01T05:00, 1", "1970-01-09T05:00, 0"})
  void runningTheJobAndItsReplayAgainStoresEachEventOnce(String time, int replayable)
      throws IOException {
    Files.writeString(file, "site,ts\nweir,1\nmill," + time + "\nlock,never\n");
    fleet.run(spec("millis", ""));
    replay(spec("auto", ""));

    fleet.run(spec("millis", ""));
    assertThat(fleet.fleet().rejects().events("gauges", 9))
        .extracting(RejectGroup.Example::event)
        .contains("mill," + time);

    assertThat(replay(spec("auto", "")).counts().get(Counter.STORED)).isEqualTo(replayable);
    assertThat(fleet.rows("gauges")).hasSize(2);
  }

  @Test
  void aRejectStaysListedWhenItsFileIsWrittenAnewAndLoadedAgain() throws IOException {
    Files.writeString(file, "site,ts\nweir,1\nmill,1970-01-01T05:00\n");
    fleet.run(spec("millis", ""));
    Files.writeString(file, "site,ts\nweir,86400001\nrace,1970-01-02T05:00\n");
    fleet.run(spec("millis", ""));

    assertThat(groups()).containsExactly("timestamp ts 1 of 2");
    replay(spec("auto", ""));
    assertThat(groups()).containsExactly("timestamp ts 0 of 1");
    assertThat(fleet.rows("gauges")).hasSize(3);
  }

  /** The new file has rows on both days, or only on the second. */
  @ParameterizedTest
  @CsvSource({"'weir,1', 1", "'', 3"})
  void aRejectStaysListedUnlessTheJobAfterReplacesAllThatItsJobWrote(String row, int listed)
      throws IOException {
    String both = "site,ts\npool,86400000\nlock,never\n";
    Files.writeString(file, both + "weir,1\nmill,1970-01-01T05:00\n");
    fleet.run(spec("millis", ""));
    replay(null);
    Files.writeString(file, both + row);
    fleet.run(spec("millis", ""));

    assertThat(groups()).containsExactly("timestamp ts 1 of " + listed);
  }

  @Test
  void aStreamsRejectStaysOutOfABackfillButNotOfAReindexing() throws IOException {
    String topic = fleet.newTopic(1);
    String stream = Ingested.json(STREAM.formatted(topic));
    Gauges.produce(
        InProcessFleet.servers(),
        topic,
        List.of("weir,1", "mill,1970-01-01T05:00", "pool,86400000", "race,1970-01-02T05:00"));
    fleet.submitStream(stream);
    fleet.awaitPublished("gauges", 4);
    Files.writeString(file, "site,ts\nweir,1\nmill,18000000\n");
    fleet.run(spec("millis", ""));
    fleet.run(Ingested.json(REINDEX));

    replay(stream.replace("millis", "auto"));

    assertThat(fleet.rows("gauges"))
        .containsExactly("1 [weir]", "18000000 [mill]", "86400000 [pool]", "104400000 [race]");
  }

  @Test
  void runningTheJobAgainBringsBackJustTheReplayedEventsThatItHid() throws IOException {
    Files.writeString(file, "site,ts\nweir,1\nmill,1970-01-01T05:00\nrace,1970-01-09\n");
    fleet.run(spec("millis", ""));
    replay(spec("auto", ""));
    fleet.run(Ingested.json(REINDEX));
    fleet.run(spec("millis", ""));
    replay(spec("millis", ""));
    assertThat(groups()).containsExactly("timestamp ts 2 of 2");

    replay(spec("auto", ""));

    assertThat(fleet.rows("gauges"))
        .containsExactly("1 [weir]", "18000000 [mill]", "691200000 [race]");
    assertThat(groups()).containsExactly("replaced null 1 of 1");
    assertThat(fleet.client().ledger("gauges").orElseThrow().lost()).isZero();
  }

  @Test
  void theRowsOfAnEarlierJobKeepAReplayOutThoughTheyHaveBeenRewritten() throws IOException {
    Files.writeString(file, "site,ts\nweir,1\nmill,1970-01-09T05:00\n");
    fleet.run(spec("auto", ""));
    fleet.run(Ingested.json(REINDEX));
    fleet.run(spec("millis", ""));

    assertThat(replay(spec("auto", "")).counts().get(Counter.STORED)).isZero();
    assertThat(groups()).containsExactly("replaced null 1 of 1");
    assertThat(fleet.rows("gauges")).hasSize(2);
  }

  @Test
  void twoReplaysAtOnceStoreNothingTwice() throws IOException {
    fleet.run(spec("millis", ""));
    Submitter submitter = fleet.fleet().submitters().forOperator();

    Stream.generate(() -> submitter.replay("gauges", spec("auto", "")).id())
        .limit(2)
        .toList()
        .forEach(fleet::finish);
    replay(spec("auto", ""));

    assertThat(fleet.rows("gauges")).hasSize(4);
  }

  @Test
  void theRejectsOfAJobThatFailedOrWasRunAgainAreNotReplayed() throws IOException {
    fleet.run(spec("millis", "'maxParseExceptions':1"));
    assertThat(groups()).containsExactly("timestamp ts 0 of 4", "malformed null 0 of 1");

    fleet.run(spec("millis", ""));
    fleet.run(spec("auto", ""));

    assertThat(groups()).containsExactly("timestamp ts 1 of 1", "malformed null 1 of 1");
    assertThat(replay(null).counts().get(Counter.READ)).isEqualTo(2);
    assertThat(fleet.rows("gauges")).hasSize(4);
  }

  @Test
  void aStreamsRejectsFollowItsNewSpec() throws IOException {
    String topic = fleet.newTopic(2);
    String right = Gauges.streamSpec("gauges", topic, "", true, "");
    Gauges.produce(InProcessFleet.servers(), topic, Gauges.events(0, 30_000));
    fleet.submitStream(
        right.replace(
            "\"useEarliestOffset\"",
            "\"lateMessageRejectionPeriod\":\"PT1H\",\"useEarliestOffset\""));
    assertThat(fleet.awaitPublished("gauges", 30_000).rejected()).isEqualTo(30_000);

    fleet.submitStream(right);
    replay(null);
    replay(null);

    fleet.published("gauges").assertHolds(LongStream.range(0, 30_000));
    assertThat(groups()).isEmpty();
  }
}
