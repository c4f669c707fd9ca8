package io.millrace.system.streams;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.fleet.admin.Submitter;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.protocol.StreamSpec;
import io.millrace.ingest.Ingested;
import io.millrace.system.fixtures.Gauges;
import io.millrace.system.fixtures.InProcessFleet;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A stream that was stored with a key that is now refused, and with the wrong idea of its CSV. */
class MendedSpecTest {
  @Test
  void itKeepsRunningAndAReplayStoresTheRecordsThatHadNoHeader(@TempDir Path folder)
      throws Exception {
    try (InProcessFleet fleet = new InProcessFleet(folder)) {
      fleet.startAll();
      String topic = fleet.newTopic(1);
      String stored = spec(topic, "'findColumnsFromHeader':true", "'dedupColumn':'id'");
      Submitter submitter = fleet.fleet().submitters().forOperator();
      Gauges.produce(
          InProcessFleet.servers(),
          topic,
          List.of(row(0), row(1) + "\n" + row(2), "ts,id,site,litres\n" + row(3)));

      assertThatThrownBy(() -> fleet.submitStream(stored)).hasMessageContaining("dedupColumn");
      PipelineId id = submitter.restore(stored.replaceFirst("\\{", "{\"suspended\":true,")).id();
      fleet
          .client()
          .setState(
              fleet.fleet().specs().stream(id.datasource()).orElseThrow(), StreamSpec.RUNNING);
      assertThat(fleet.awaitPublished("weir", 4).rejected()).isEqualTo(3);
      assertThat(fleet.finish(submitter.replay("weir", null).id()).job().failure()).isNull();
      fleet.published("weir").assertHolds(LongStream.of(3));

      String mended = spec(topic, "'columns':['ts','id','site','litres']", "");
      fleet.finish(submitter.replay("weir", mended).id());

      fleet.published("weir").assertHolds(LongStream.range(0, 4));
    }
  }

  private static String row(long id) {
    return "%d,%d,%s,%d".formatted(Gauges.time(id), id, Gauges.site(id), Gauges.litres(id));
  }

  private static String spec(String topic, String csv, String tuning) {
    return Gauges.streamSpec("weir", topic, InProcessFleet.servers(), false, tuning)
        .replace("\"type\":\"json\"", Ingested.json("'type':'csv'," + csv));
  }
}
