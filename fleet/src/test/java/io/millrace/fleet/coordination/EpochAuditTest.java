package io.millrace.fleet.coordination;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableSetMultimap;
import io.millrace.fleet.protocol.Counts;
import io.millrace.fleet.protocol.EpochId;
import io.millrace.fleet.protocol.Hop;
import io.millrace.fleet.protocol.Message;
import io.millrace.fleet.protocol.OffsetRange;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.protocol.Report;
import io.millrace.ingest.Findings;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class EpochAuditTest {
  private static final PipelineId STREAM = PipelineId.stream("gauges");

  private final EpochAudit audit =
      new EpochAudit(epochs(1, 2, 3, 4), ImmutableSetMultimap.of(Hop.PARSED, 0, Hop.ROLLED_UP, 0));

  @Test
  void onlyAnEpochThatNoStageHoldsOrHasMovedIsLost() {
    assertThat(audit.answered(answer(Hop.ROLLED_UP, epochs(1)))).isEmpty();
    audit.reported(new Report.Held(STREAM, Counts.NONE, Hop.PARSED, 0, 0, List.of(), 2));
    audit.reported(
        new Report.Counted(
            STREAM, Counts.NONE, Findings.NONE, new OffsetRange("gauges", "id", 0, 0, 1, 3)));

    assertThat(audit.answered(answer(Hop.PARSED, epochs()))).isEqualTo(epochs(4));
  }

  @Test
  void nothingIsLostWhileAStageHasNotAnswered() {
    assertThat(audit.answered(answer(Hop.PARSED, epochs()))).isEmpty();
    assertThat(audit.answered(answer(Hop.PARSED, epochs()))).isEmpty();
  }

  private static Message.Audited answer(Hop hop, Set<EpochId> held) {
    return new Message.Audited(1, hop, 0, Map.of(), held);
  }

  private static Set<EpochId> epochs(long... numbers) {
    return Arrays.stream(numbers)
        .mapToObj(number -> new EpochId(STREAM, number))
        .collect(Collectors.toSet());
  }
}
