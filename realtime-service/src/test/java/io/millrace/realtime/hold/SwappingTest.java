package io.millrace.realtime.hold;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.Iterables;
import com.google.common.collect.LinkedListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Lists;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.millrace.druid.view.RowStore;
import io.millrace.fleet.protocol.BlockContext;
import io.millrace.fleet.protocol.Hop;
import io.millrace.fleet.protocol.LiveOrigin;
import io.millrace.fleet.testing.SetClock;
import io.millrace.realtime.follow.LiveBlock;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.LongStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.lifecycle.AfterProperty;
import net.jqwik.api.lifecycle.BeforeProperty;

/** Rolled-up blocks take the place of parsed ones, in whichever order a replica reads them. */
class SwappingTest {
  private static final int PARTITIONS = 2;
  private static final int EPOCHS = 2;

  private final SetClock clock = new SetClock();
  private Path folder;
  private RowStore store;

  @BeforeProperty
  void openStore() throws IOException {
    folder = Files.createTempDirectory("swapping");
    store = new RowStore(folder, 1 << 20);
  }

  @AfterProperty
  void closeStore() throws IOException {
    store.close();
    MoreFiles.deleteRecursively(folder, RecursiveDeleteOption.ALLOW_INSECURE);
  }

  @Property(seed = "1", tries = 100)
  void noEventIsCountedTwiceOrLostAgainWhereverTheParsedTopicBegins(
      @ForAll long seed, @ForAll boolean open, @ForAll boolean trimmed) {
    Random random = new Random(seed);
    Weir weir = new Weir(clock);
    History history = new History(weir, random, open);
    List<Deque<LiveBlock>> partitions = history.partitions(trimmed);
    try (Holding holding = new Holding(Weir.NAME, weir.view(), store, clock, () -> {})) {
      holding.caughtUp();
      List<Long> seen = List.of();
      while (!partitions.isEmpty()) {
        holding.take(partitions.get(random.nextInt(partitions.size())).remove());
        partitions.removeIf(Deque::isEmpty);

        List<Long> now = Weir.events(holding.after(weir.view().commit(), List.of()).orElseThrow());
        assertThat(now)
            .doesNotHaveDuplicates()
            .hasSize((int) holding.summary().unpublishedEvents());
        assertThat(now.containsAll(seen)).as("%s has all of %s", now, seen).isTrue();
        seen = now;
      }
      assertThat(seen).isEqualTo(LongStream.range(0, history.events).boxed().toList());
      assertThat(Weir.events(holding.snapshots(any -> true).values()))
          .isEqualTo(open ? seen : List.of());
    }
  }

  /** What parsers and the roll-up have written. */
  private static final class History {
    private final Random random;
    private final ListMultimap<Integer, LiveBlock> parsed = ArrayListMultimap.create();
    private final ListMultimap<Integer, LiveBlock> rolledUp = ArrayListMultimap.create();
    private final ListMultimap<Staging, LiveBlock> staged = LinkedListMultimap.create();
    private final Map<LiveBlock, List<Long>> eventsOf = new IdentityHashMap<>();
    private long events;

    private record Staging(int partition, BlockContext context) {}

    History(Weir weir, Random random, boolean open) {
      this.random = random;
      if (open) {
        LongStream.rangeClosed(1, EPOCHS).forEach(weir::allot);
      }
      for (int step = 0; step < 25; step++) {
        long epoch = 1 + random.nextInt(EPOCHS);
        Staging window =
            new Staging(random.nextInt(PARTITIONS), open ? Weir.open(epoch) : Weir.periodic(epoch));
        if (staged.containsKey(window) && random.nextInt(3) == 0) {
          merge(window);
        } else {
          parse(window, weir.origin(events));
        }
      }
    }

    /** The parsed topic may be trimmed up to the oldest block that the roll-up still has. */
    List<Deque<LiveBlock>> partitions(boolean trimmed) {
      List<Deque<LiveBlock>> all = new ArrayList<>();
      rolledUp.asMap().values().forEach(blocks -> all.add(new ArrayDeque<>(blocks)));
      for (int partition : parsed.keySet()) {
        List<LiveBlock> blocks = parsed.get(partition);
        int needed =
            (int)
                staged.values().stream()
                    .filter(block -> block.partition() == partition)
                    .mapToLong(LiveBlock::offset)
                    .min()
                    .orElse(blocks.size());
        all.add(
            new ArrayDeque<>(
                blocks.subList(trimmed ? random.nextInt(needed + 1) : 0, blocks.size())));
      }
      all.removeIf(Deque::isEmpty);
      return all;
    }

    private void parse(Staging window, LiveOrigin origin) {
      List<Long> own = LongStream.range(events, events + 1 + random.nextInt(3)).boxed().toList();
      events += own.size();
      LiveBlock block =
          Weir.block(
              Hop.PARSED,
              window.partition,
              parsed.get(window.partition).size(),
              window.context,
              origin,
              own);
      parsed.put(window.partition, block);
      staged.put(window, block);
      eventsOf.put(block, own);
    }

    private void merge(Staging window) {
      List<LiveBlock> blocks = staged.removeAll(window);
      List<Long> all = blocks.stream().flatMap(block -> eventsOf.get(block).stream()).toList();
      LiveBlock newest = Iterables.getLast(blocks);
      LiveOrigin origin =
          newest
              .origin()
              .inPlaceOf(
                  new LiveOrigin.Merged(
                      window.partition, blocks.get(0).offset(), newest.offset(), all.size()));
      for (List<Long> sibling : Lists.partition(all, 1 + random.nextInt(all.size()))) {
        int partition = random.nextInt(PARTITIONS);
        rolledUp.put(
            partition,
            Weir.block(
                Hop.ROLLED_UP,
                partition,
                rolledUp.get(partition).size(),
                window.context,
                origin,
                sibling));
      }
    }
  }
}
