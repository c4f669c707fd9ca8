package io.millrace.realtime.hold;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.catalog.Catalog;
import io.millrace.catalog.CatalogUpdate;
import io.millrace.catalog.Inputs;
import io.millrace.catalog.OpenSegment;
import io.millrace.catalog.Positions;
import io.millrace.catalog.SegmentFile;
import io.millrace.columns.Concatenation;
import io.millrace.columns.EncodedBlock;
import io.millrace.columns.Interval;
import io.millrace.columns.NumberColumn;
import io.millrace.columns.Rows;
import io.millrace.columns.Schema;
import io.millrace.druid.view.RowsSnapshot;
import io.millrace.fleet.protocol.BlockContext;
import io.millrace.fleet.protocol.Deadline;
import io.millrace.fleet.protocol.Frame;
import io.millrace.fleet.protocol.Hop;
import io.millrace.fleet.protocol.LiveOrigin;
import io.millrace.fleet.protocol.Message;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.testing.Readings;
import io.millrace.realtime.follow.LiveBlock;
import java.nio.ByteBuffer;
import java.time.Clock;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * A stream of one partition and one hour, with its catalog. Event n is at offset n, and has n
 * litres and a site of its own.
 */
public final class Weir {
  public static final String NAME = "readings";

  private static final Inputs.Partition SOURCE = new Inputs.Partition("readings", "id", 0);
  private static final Interval HOUR = new Interval(0, Readings.HOUR);
  private static final Map<Long, Frame> EVENTS = new ConcurrentHashMap<>();

  private final Catalog catalog = new Catalog(NAME);
  private final Clock clock;
  private long rolledUpOffset;

  public Weir(Clock clock) {
    this.clock = clock;
  }

  public static BlockContext open(long epoch) {
    return periodic(epoch).inOpenEpoch(epoch);
  }

  public static BlockContext periodic(long epoch) {
    return ((Message.Run) event(0).message()).flow().inEpoch(epoch);
  }

  /** Rows that go straight to a writer. */
  public LiveBlock direct(BlockContext context, Long... events) {
    return block(Hop.ROLLED_UP, 0, rolledUpOffset++, context, origin(events[0]), List.of(events));
  }

  public LiveOrigin origin(long event) {
    return new LiveOrigin(SOURCE, event, clock.millis(), null);
  }

  public static LiveBlock block(
      Hop hop,
      int partition,
      long offset,
      BlockContext context,
      LiveOrigin origin,
      List<Long> events) {
    Rows rows =
        new Concatenation(
            events.stream().map(each -> EncodedBlock.wrap(event(each).payload())).toList());
    Message.Run run =
        new Message.Run(
            context,
            HOUR,
            rows.count(),
            rows.schema().columnCount(),
            rows.events(),
            Deadline.NONE,
            origin);
    return new LiveBlock(hop, partition, offset, run, ByteBuffer.wrap(EncodedBlock.encode(rows)));
  }

  /** The events of some snapshots, which it closes. */
  public static List<Long> events(Collection<RowsSnapshot> snapshots) {
    List<Long> events =
        snapshots.stream()
            .flatMap(snapshot -> snapshot.rows().stream())
            .flatMapToLong(
                rows ->
                    Arrays.stream(
                        ((NumberColumn) rows.column(Schema.FIRST_DIMENSION + 1)).values()))
            .sorted()
            .boxed()
            .toList();
    snapshots.forEach(RowsSnapshot::close);
    return events;
  }

  public CatalogView view() {
    return CatalogView.of(catalog, clock.millis());
  }

  public OpenSegment.Id allot(long epoch) {
    commit(new CatalogUpdate.Allot(List.of(key(epoch))));
    return catalog.open().get(key(epoch)).orElseThrow().ids().get(0);
  }

  /** Publishes the events from one offset up to another. */
  public void publish(BlockContext context, long from, long next, Long... stillOpen) {
    SegmentFile file =
        new SegmentFile(
            "file" + catalog.number(),
            HOUR,
            HOUR,
            1,
            (int) (next - from),
            next - from,
            List.of(),
            List.of(),
            null,
            null,
            null,
            null,
            null);
    commit(
        new CatalogUpdate.Streamed(
            new CatalogUpdate.Append(
                List.of(file),
                List.of(new Positions(SOURCE.topic(), SOURCE.topicId(), Map.of(0, next)))),
            List.of(),
            List.of(),
            context
                .openSegment(HOUR)
                .map(key -> new CatalogUpdate.Filled(key, List.of(file.path())))
                .stream()
                .toList(),
            Set.of(stillOpen)));
  }

  public void handOff(long epoch) {
    commit(new CatalogUpdate.HandOff(List.of(key(epoch))));
  }

  /** Commits a move to the topic's start, which was made at some time. */
  public void rewind(String topicId, long movedAt) {
    commit(
        new CatalogUpdate.Append(
            List.of(),
            List.of(new Positions(SOURCE.topic(), topicId, Map.of(0, 0L), Map.of(0, movedAt)))));
  }

  private void commit(CatalogUpdate update) {
    assertThat(catalog.commit(update, null, clock.millis())).isPresent();
  }

  private static OpenSegment.Key key(long epoch) {
    return open(epoch).openSegment(HOUR).orElseThrow();
  }

  private static Frame event(long number) {
    return EVENTS.computeIfAbsent(
        number,
        same ->
            Readings.blocks(
                    PipelineId.stream(NAME),
                    Deadline.NONE,
                    Readings.event(0, "site" + number, number))
                .get(0));
  }
}
