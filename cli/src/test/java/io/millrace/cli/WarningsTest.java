package io.millrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.columns.Json;
import io.millrace.fleet.ledger.Ledger;
import io.millrace.fleet.protocol.Counts;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.protocol.PipelineState;
import io.millrace.ingest.Findings;
import io.millrace.ingest.NulledCount;
import io.millrace.pipeline.Source;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class WarningsTest {
  @Test
  void aStreamThatLosesItsSourceIsSaid() {
    Source.Kafka kafka = new Source.Kafka("levels", false, "127.0.0.1:9092", Map.of(), false);

    assertThat(LocalServer.replacement("gauges", kafka, kafka)).isEmpty();
    assertThat(LocalServer.replacement("gauges", kafka, new Source.Push(null, Duration.ZERO)))
        .get()
        .asString()
        .startsWith("gauges was fed by the Kafka topic levels, and is now fed by HTTP pushes");
  }

  @Test
  void aTabInAMessageIsASpace() {
    assertThat(Messages.printable("\tabs(x)\u001b")).isEqualTo(" abs(x)\uFFFD");
  }

  @Test
  void cutFractionsAreCountedApartFromNulls() {
    Findings findings =
        new Findings(
            List.of(),
            List.of(new NulledCount("n", 1, "x"), new NulledCount("n", 2, "1.5", true)),
            null);
    PipelineState account = PipelineState.empty(PipelineId.stream("d")).plus(Counts.NONE, findings);

    Ledger ledger = Json.read(Json.write(Ledger.of(List.of(account, account))), Ledger.class);

    assertThat(ledger.notNumbers()).containsExactly(new NulledCount("n", 2, "x"));
    assertThat(ledger.fractionsCut()).containsExactly(new NulledCount("n", 4, "1.5", true));
  }
}
