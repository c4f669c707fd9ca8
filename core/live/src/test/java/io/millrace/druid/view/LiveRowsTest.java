package io.millrace.druid.view;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Multiset;
import io.millrace.columns.Dimension;
import io.millrace.columns.Rows;
import io.millrace.columns.Schema;
import io.millrace.columns.ValueType;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.apache.druid.query.QueryInterruptedException;
import org.apache.druid.segment.CursorBuildSpec;
import org.apache.druid.segment.QueryableIndex;
import org.apache.druid.segment.QueryableIndexCursorFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LiveRowsTest {
  private static final long MEMORY = 10 << 20;
  private static final List<Dimension> TEXT =
      List.of(new Dimension("text", ValueType.STRING, true));

  private final RandomBlocks blocks =
      new RandomBlocks(new Random(1), RandomBlocks.SUMS, false, 100_000);

  @Test
  void aSnapshotCanPickBlocksThatWereMergedWithOthers() {
    try (RowStore store = Stores.of(Long.MAX_VALUE, MEMORY)) {
      LiveRows<Integer> rows = store.open(RandomBlocks.HOUR);
      for (int size = 1; size <= 40; size++) {
        rows.add(size, blocks.next(size, TEXT));
        rows.snapshot().close();
      }

      try (RowsSnapshot some = rows.snapshot(size -> size == 3 || size == 40)) {
        assertThat(some.events()).isEqualTo(43);
        assertThat(texts(some)).hasSize(43);
      }
      rows.remove(size -> size > 2);
      assertThat(rows.events()).isEqualTo(3);
      assertThat(read(rows)).hasSize(3);
    }
  }

  @Test
  void aQueryAfterEachSmallBlockFindsFewPartsOfFewBlocks() {
    try (RowStore store = Stores.of(Long.MAX_VALUE, MEMORY)) {
      LiveRows<Integer> rows = store.open(RandomBlocks.HOUR);
      for (int tag = 0; tag < 600; tag++) {
        rows.add(tag, blocks.next(1 + tag % 3, TEXT));
        try (RowsSnapshot snapshot = rows.snapshot()) {
          assertThat(snapshot.indexes()).hasSizeLessThan(20);
          assertThat(snapshot.rows()).hasSizeLessThan(30);
        }
      }
      assertThat(read(rows)).hasSize(1_200);
    }
  }

  @Test
  void rowsThatStayAreRolledUpAsTheyAreMerged() {
    RandomBlocks repeating = new RandomBlocks(new Random(1), RandomBlocks.SUMS, true, 30);
    try (RowStore store = Stores.of(Long.MAX_VALUE, MEMORY)) {
      LiveRows<Integer> rows = store.open(RandomBlocks.HOUR);
      for (int tag = 0; tag < 100; tag++) {
        rows.add(tag, repeating.next(1_000, List.of(new Dimension("d", ValueType.DOUBLE, false))));
        rows.snapshot().close();
      }

      assertThat(rows.events()).isEqualTo(100_000);
      assertThat(read(rows)).hasSizeLessThan(1_000);
    }
  }

  @Test
  void describingColumnsPreparesNoneAndReadingOnePreparesNoOther() {
    try (RowStore store = Stores.of(Long.MAX_VALUE, MEMORY)) {
      LiveRows<Integer> rows = store.open(RandomBlocks.HOUR);
      ByteBuffer block = blocks.next(2_000);
      rows.add(0, block);
      try (RowsSnapshot snapshot = rows.snapshot()) {
        QueryableIndex index = snapshot.indexes().get(0);

        assertThat(new QueryableIndexCursorFactory(index).getRowSignature().getColumnNames())
            .containsExactlyElementsOf(rows.types().keySet());
        assertThat(store.diskBytes()).isEqualTo(block.remaining());

        new Readings(List.of(index)).rows(CursorBuildSpec.FULL_SCAN, List.of("sum"));
        assertThat(store.diskBytes() - block.remaining()).isLessThan(2_000 * 12);
      }
    }
  }

  @Test
  void theCacheStaysWithinItsBudget() {
    try (RowStore store = Stores.of(Long.MAX_VALUE, 200_000)) {
      LiveRows<Integer> rows = store.open(RandomBlocks.HOUR);
      IntStream.range(0, 60).forEach(tag -> rows.add(tag, blocks.next(300, TEXT)));

      assertThat(read(rows)).hasSize(18_000).isEqualTo(read(rows));
      assertThat(store.cachedBytes()).isBetween(50_000L, 100_000L);
    }
  }

  @Test
  void aFullDiskIsAnErrorThatChangesNothingAndPasses() {
    ByteBuffer block = blocks.next(1_000, TEXT);
    try (RowStore store = Stores.of(block.remaining() * 7L / 2, MEMORY)) {
      LiveRows<Integer> rows = store.open(RandomBlocks.HOUR);
      LiveRows<Integer> others = store.open(RandomBlocks.HOUR);
      rows.add(0, block);
      others.add(0, block);
      List<LiveRows.Tagged<Integer>> two = Collections.nCopies(2, new LiveRows.Tagged<>(1, block));

      assertThatThrownBy(() -> rows.replace(tag -> true, two))
          .isInstanceOf(UncheckedIOException.class)
          .hasMessageContainingAll("cannot keep live rows in", "no space left");
      others.add(1, block);
      assertThatThrownBy(() -> read(rows)).hasMessageContaining("no space left");

      others.close();
      assertThat(read(rows)).hasSize(1_000);
    }
  }

  @Test
  void aBlockThatIsDamagedOrOfAnotherLayoutIsRefused() {
    try (RowStore store = Stores.of(Long.MAX_VALUE, MEMORY)) {
      LiveRows<Integer> rows = store.open(RandomBlocks.HOUR);
      rows.add(0, blocks.next(5, TEXT));
      ByteBuffer whole = blocks.next(5, TEXT);

      for (ByteBuffer bad :
          List.of(
              whole.slice(0, whole.remaining() - 1),
              blocks.next(5, List.of(new Dimension("text", ValueType.LONG, false))),
              new RandomBlocks(new Random(1), List.of(), false, 9).next(5, TEXT))) {
        assertThatThrownBy(() -> rows.add(1, bad))
            .isInstanceOf(IllegalArgumentException.class)
            .hasMessageContaining("cannot take a block");
      }
      assertThat(read(rows)).hasSize(5);
    }
  }

  @Test
  void rowsThatAreReadAfterTheirSnapshotClosedAreNotOthers() {
    try (RowStore store = Stores.of(Long.MAX_VALUE, MEMORY)) {
      LiveRows<Integer> rows = store.open(RandomBlocks.HOUR);
      rows.add(0, blocks.next(5, TEXT));
      RowsSnapshot snapshot = rows.snapshot();
      Rows stale = snapshot.rows().get(0);
      snapshot.close();
      rows.remove(tag -> true);
      rows.add(1, blocks.next(50, TEXT));

      assertThatThrownBy(() -> stale.column(Schema.TIME)).hasMessage(Shared.CLOSED);
    }
  }

  @Test
  void anInterruptedQueryDoesNotCloseTheFile() {
    try (RowStore store = Stores.of(Long.MAX_VALUE, MEMORY)) {
      LiveRows<Integer> rows = store.open(RandomBlocks.HOUR);
      rows.add(0, blocks.next(5, TEXT));

      Thread.currentThread().interrupt();
      assertThatThrownBy(() -> read(rows)).isInstanceOf(QueryInterruptedException.class);
      Thread.interrupted();

      assertThat(read(rows)).hasSize(5);
    }
  }

  @Test
  void queriesOnManyThreadsSeeWholeChangesWhilePartsAreMerged(@TempDir Path folder)
      throws Exception {
    ExecutorService threads = Executors.newFixedThreadPool(3);
    try (RowStore store = new RowStore(folder, 400_000);
        LiveRows<Integer> rows = store.open(RandomBlocks.HOUR)) {
      Queue<Future<?>> queries = new ArrayDeque<>();
      for (int tag = 0; tag < 200; tag += 2) {
        int last = tag;
        rows.addReplaceable(tag, blocks.next(20, TEXT));
        rows.replace(
            each -> each == last, List.of(new LiveRows.Tagged<>(tag + 1, blocks.next(20, TEXT))));
        queries.add(
            threads.submit(
                () -> {
                  try (RowsSnapshot snapshot = rows.snapshot()) {
                    assertThat(snapshot.events()).isGreaterThan(10L * last);
                    assertThat(texts(snapshot)).hasSize((int) snapshot.events());
                  }
                }));
        if (queries.size() > 3) {
          queries.remove().get();
        }
      }
      for (Future<?> query : queries) {
        query.get();
      }
      assertThat(folder).isEmptyDirectory();
    } finally {
      threads.shutdown();
    }
  }

  private static Multiset<List<String>> read(LiveRows<?> rows) {
    try (RowsSnapshot snapshot = rows.snapshot()) {
      return texts(snapshot);
    }
  }

  private static Multiset<List<String>> texts(RowsSnapshot snapshot) {
    return new Readings(snapshot.indexes()).rows(CursorBuildSpec.FULL_SCAN, List.of("text"));
  }
}
