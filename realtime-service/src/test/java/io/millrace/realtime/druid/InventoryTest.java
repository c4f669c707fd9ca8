package io.millrace.realtime.druid;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.catalog.OpenSegment;
import io.millrace.columns.Interval;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class InventoryTest {
  private static final long HASH = 7;
  private static final Inventory.Position START = new Inventory.Position(Inventory.NOWHERE, 0);
  private static final Inventory.Content NO_COLUMNS = new Inventory.Content(Map.of(), 0);

  private final Inventory inventory = new Inventory(HASH);

  /** Takes answers in as Druid's servers do. */
  private static final class Follower {
    private final Set<String> segments = new HashSet<>();
    private final Map<String, Map<String, String>> columns = new HashMap<>();
    private Inventory.Position position = START;

    void catchUp(Inventory inventory) {
      for (var next = inventory.since(position);
          next.isPresent();
          next = inventory.since(position)) {
        if (position.equals(START)) {
          segments.clear();
        }
        next.get().requests().forEach(this::apply);
        position = requireNonNullElse(next.get().counter(), START);
      }
    }

    private void apply(Change change) {
      if (change instanceof Change.Load load) {
        assertThat(segments.add(name(load.segment()))).isTrue();
      } else if (change instanceof Change.Drop drop) {
        assertThat(segments.remove(name(drop.segment()))).isTrue();
      } else if (change instanceof Change.Columns announced) {
        Change.SegmentSchema schema = announced.segmentSchemas().segmentSchemaList().get(0);
        assertThat(segments).contains(schema.segmentId());
        columns.put(schema.segmentId(), schema.columnTypeMap());
      }
    }

    private static String name(Change.DataSegment segment) {
      return id(segment.shardSpec().path("partitionNum").asInt()).name(segment.dataSource());
    }
  }

  @Property(seed = "1", tries = 30)
  void aFollowerLearnsWhatIsAnnouncedHoweverSeldomItAsks(@ForAll long seed) {
    Random random = new Random(seed);
    Inventory fresh = new Inventory(HASH);
    Follower follower = new Follower();
    Map<String, Map<OpenSegment.Id, Inventory.Content>> model = new HashMap<>();
    for (int round = 0; round < 10; round++) {
      for (int steps = 1 << random.nextInt(10); steps > 0; steps--) {
        String datasource = "gauges" + random.nextInt(3);
        Map<OpenSegment.Id, Inventory.Content> segments = new HashMap<>();
        random
            .ints(random.nextInt(5), 0, 6)
            .forEach(
                partition ->
                    segments.put(
                        id(partition),
                        new Inventory.Content(
                            Map.of("level", random.nextBoolean() ? "LONG" : "DOUBLE"), 1)));
        model.put(datasource, segments);
        fresh.announce(datasource, segments);
      }
      follower.catchUp(fresh);

      Map<String, Map<String, String>> expected = new HashMap<>();
      model.forEach(
          (datasource, segments) ->
              segments.forEach(
                  (id, content) -> expected.put(id.name(datasource), content.columnTypes())));
      assertThat(follower.segments).isEqualTo(expected.keySet());
      assertThat(follower.columns).containsAllEntriesOf(expected);
    }
  }

  @Test
  void aNewIdComesBeforeTheDropOfAnOldOne() {
    long before = inventory.announce("gauges", Map.of(id(0), NO_COLUMNS));
    inventory.announce("gauges", Map.of(id(1), NO_COLUMNS));

    assertThat(inventory.since(at(before)).orElseThrow().requests())
        .hasExactlyElementsOfTypes(Change.Load.class, Change.Drop.class);
  }

  @Test
  void moreRowsAreNoChange() {
    Map<String, String> columns = Map.of("level", "LONG");
    long position = inventory.announce("gauges", Map.of(id(0), new Inventory.Content(columns, 1)));

    assertThat(inventory.announce("gauges", Map.of(id(0), new Inventory.Content(columns, 2))))
        .isEqualTo(position);
    assertThat(inventory.since(at(position))).isEmpty();
  }

  @Test
  void aPositionThatIsNotInTheLogIsReset() {
    long end = 0;
    for (int partition = 0; partition < Inventory.MAX_CHANGES; partition++) {
      end = inventory.announce("gauges", Map.of(id(partition), NO_COLUMNS));
    }
    long oldest = end - Inventory.MAX_CHANGES;

    assertThat(inventory.since(at(oldest)).orElseThrow().requests()).hasSize(Inventory.MAX_CHANGES);
    assertThat(List.of(at(oldest - 1), at(end + 1), new Inventory.Position(end, HASH + 1)))
        .allMatch(position -> inventory.since(position).orElseThrow().resetCounter());
  }

  @Test
  void aWaiterIsWokenOnceAndOnlyByAChange() {
    List<String> woken = new ArrayList<>();
    Runnable tired = () -> woken.add("tired");
    inventory.await(at(0), () -> woken.add("patient"));
    inventory.await(at(0), tired);
    inventory.stopWaiting(tired);
    inventory.announce("gauges", Map.of());
    assertThat(woken).isEmpty();

    inventory.announce("gauges", Map.of(id(0), NO_COLUMNS));
    inventory.announce("gauges", Map.of());
    inventory.await(at(0), () -> woken.add("behind"));
    assertThat(woken).containsExactly("patient", "behind");
  }

  @Test
  void nothingIsAnnouncedAfterTheEnd() {
    inventory.announce("gauges", Map.of(id(0), NO_COLUMNS));
    long end = inventory.end();

    assertThat(inventory.announce("gauges", Map.of(id(1), NO_COLUMNS))).isEqualTo(end);
    assertThat(inventory.since(START).orElseThrow().requests()).isEmpty();
  }

  private static Inventory.Position at(long counter) {
    return new Inventory.Position(counter, HASH);
  }

  private static OpenSegment.Id id(int partition) {
    return new OpenSegment.Id(new Interval(0, 3_600_000), "v1", partition, 0);
  }
}
