package io.millrace.fleet.coordination;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import io.millrace.columns.Json;
import io.millrace.fleet.protocol.OffsetRange;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class UncommittedOffsetsTest {
  /**
   * Partitions are read in epochs that come in any order, and events reach their segments in any
   * order too.
   */
  @Property(seed = "1", tries = 300)
  void whatIsCommittedIsExactlyTheEventsBeforeItsPositions(@ForAll long seed) {
    Random random = new Random(seed);
    UncommittedOffsets progress = UncommittedOffsets.NONE;
    long[] next = new long[3];
    List<OffsetRange> inFlight = new ArrayList<>();
    List<OffsetRange> uploaded = new ArrayList<>();
    Set<String> committed = new HashSet<>();
    Map<Integer, Long> positions = new HashMap<>();
    for (int step = 0; step < 60 || !inFlight.isEmpty(); step++) {
      if (step < 60 && (inFlight.isEmpty() || random.nextInt(5) < 2)) {
        int partition = random.nextInt(next.length);
        OffsetRange read =
            new OffsetRange(
                "gauges",
                "id",
                partition,
                next[partition],
                ++next[partition],
                step / 10 + random.nextInt(3));
        inFlight.add(read);
        progress = progress.read(read, 1, 0);
      } else {
        uploaded.add(inFlight.remove(random.nextInt(inFlight.size())));
        progress = progress.counting(Iterables.getLast(uploaded).epoch(), -1, 0);
      }
      Set<Long> complete = progress.complete(false);
      uploaded.stream()
          .filter(each -> complete.contains(each.epoch()))
          .forEach(each -> committed.add(each.partition() + "@" + each.from()));
      uploaded.removeIf(each -> complete.contains(each.epoch()));
      progress.positions(complete).forEach(each -> positions.putAll(each.offsets()));
      progress = Json.read(Json.write(progress.without(complete)), UncommittedOffsets.class);

      assertThat(committed)
          .isEqualTo(
              positions.entrySet().stream()
                  .flatMap(
                      each ->
                          LongStream.range(0, each.getValue())
                              .mapToObj(offset -> each.getKey() + "@" + offset))
                  .collect(Collectors.toSet()));
    }
    assertThat(committed).hasSize((int) Arrays.stream(next).sum());
  }

  @Test
  void anEpochHoldsLaterOnesUpForAsLongAsItsEventsAreOnTheirWay() {
    long later = Duration.ofDays(30).toMillis();
    UncommittedOffsets progress =
        UncommittedOffsets.NONE
            .read(new OffsetRange("gauges", "id", 0, 0, 1_000, 1), 1_000, 0)
            .read(new OffsetRange("gauges", "id", 0, 1_000, 1_010, 2), 10, later)
            .counting(2, -10, later);

    assertThat(progress.complete(false)).isEmpty();
    assertThat(progress.counting(1, -1_000, later).complete(false)).containsExactly(1L, 2L);
    assertThat(progress.writingOff(1, later).complete(false)).containsExactly(1L, 2L);
  }

  @Test
  void onlyEventsThatAreStillOnTheirWayWaitForTheirDeadline() {
    UncommittedOffsets hourly =
        UncommittedOffsets.NONE.read(new OffsetRange("gauges", "id", 0, 0, 5, 3_600_000), 5, 0);

    assertThat(hourly.waitsPast(30_000)).isTrue();
    assertThat(hourly.waitsPast(3_600_000)).isFalse();
    assertThat(hourly.counting(3_600_000, -5, 0).waitsPast(30_000)).isFalse();
  }
}
