package io.millrace.control;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.fleet.protocol.Counter;
import io.millrace.fleet.protocol.Counts;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.protocol.PipelineState;
import io.millrace.fleet.protocol.StreamSpec;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class StatusTest {
  private static final long MIB = 1 << 20;

  private final History history = new History();

  @Test
  void theParserIsBehindByWhatIsUnreadAtItsRate() {
    history.add(List.of(States.havingRead("weir", 0)), 0);
    assertThat(secondsBehind(States.havingRead("weir", 50_000), 600_000))
        .containsExactly(0L, 120L, 0L, 0L);
  }

  @Test
  void aJobWaitsForTheConnectorUnlessItsChunksPileUp() {
    Counts planned = Counts.of(Counter.FILE_BYTES_PLANNED, 100 * MIB);

    assertThat(secondsBehind(States.job(planned), 0)).containsExactly(100L, 0L, 0L, 0L);
    assertThat(secondsBehind(States.job(planned.plus(Counter.RAW_BYTES_SENT, 50 * MIB)), 0))
        .containsExactly(0L, 100L, 0L, 0L);
  }

  @Test
  void aDatasourcesStateIsItsStreamsUnlessThatIsTerminated() {
    List<PipelineState> loading = List.of(States.job(Counts.NONE));

    assertThat(StatusReader.state(stream(StreamSpec.RUNNING), loading)).isEqualTo("streaming");
    assertThat(StatusReader.state(stream(StreamSpec.SUSPENDED), loading)).isEqualTo("suspended");
    assertThat(StatusReader.state(stream(StreamSpec.TERMINATED), loading)).isEqualTo("loading");
    assertThat(StatusReader.state(Optional.empty(), List.of())).isEqualTo("idle");
  }

  private static Optional<StreamSpec> stream(StreamSpec.State state) {
    return Optional.of(new StreamSpec(PipelineId.stream("weir"), "{}", "/", 0, state, null, false));
  }

  /** Of the connector, the parser, the roll-up and the writer. */
  private List<Long> secondsBehind(PipelineState state, long unread) {
    history.add(List.of(state), 10_000);
    return new StageMeter(stage -> 1, history, List.of(state))
        .stages(unread).stream().map(FleetStatus.Stage::secondsBehind).toList();
  }
}
