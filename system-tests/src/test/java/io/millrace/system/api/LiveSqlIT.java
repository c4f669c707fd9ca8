package io.millrace.system.api;

import static io.millrace.system.fixtures.Checkout.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Stopwatch;
import com.google.common.collect.Maps;
import com.google.common.io.Closer;
import io.millrace.catalog.CatalogUpdate;
import io.millrace.columns.Interval;
import io.millrace.fleet.Fleet;
import io.millrace.fleet.admin.NotPublishedException;
import io.millrace.fleet.admin.StreamPublisher;
import io.millrace.fleet.protocol.LiveStream;
import io.millrace.fleet.protocol.RealtimeServer;
import io.millrace.query.QueryException;
import io.millrace.realtime.RealtimeService;
import io.millrace.system.fixtures.Gauges;
import io.millrace.system.fixtures.InProcessFleet;
import io.millrace.system.fixtures.LiveReplica;
import io.millrace.system.fixtures.Load;
import io.millrace.system.fixtures.Sql;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The fleet's own SQL over a stream's live rows, and what publishes them. */
class LiveSqlIT {
  private static final String NAME = "gauges";
  private static final String BY_SITE = "SELECT site, sum(count) FROM gauges GROUP BY site";
  private static final String REPLACEMENT = "replacement";

  /** Events come site after site, so each site's count is known. */
  private static final long PER_SITE = 100;

  @TempDir private Path folder;
  private final Closer closer = Closer.create();
  private final Map<String, Long> highest = new HashMap<>();
  private final Set<String> replaced = new HashSet<>();
  private InProcessFleet fleet;
  private String topic;

  @AfterEach
  void stop() throws IOException {
    closer.close();
  }

  @ParameterizedTest(name = "roll-up {0}, open segments {1}")
  @CsvSource({"false,true", "true,true", "true,false"})
  void noCountIsWrongOrFallsThroughPublishingAReplacementARollbackAndALostReplica(
      boolean rollup, boolean open) throws IOException {
    startFleet(open ? "" : "PT4S");
    List<InProcessFleet> replicas = List.of(replica(open), replica(open));
    startStream(rollup, open, 2);
    Load load = new Load(InProcessFleet.servers(), topic, 100, LiveSqlIT::event);
    try (load) {
      watchUntil(() -> highest.getOrDefault(site(0), 0L) == PER_SITE);
      watchDuring(() -> fleet.fleet().streamPublisher().publish(NAME));

      Path file = Files.writeString(folder.resolve("file"), event(0).replace(site(0), REPLACEMENT));
      watchDuring(() -> fleet.run(Gauges.batchSpec(NAME, file, rollup, false, "")));
      assertThat(look()).containsEntry(REPLACEMENT, 1L).doesNotContainKey(site(0));
      watchMoreSites();

      watchDuring(() -> fleet.edit(NAME, new CatalogUpdate.Rollback(null)));
      assertThat(look()).doesNotContainKey(REPLACEMENT);

      replicas.get(0).fleet().lifecycle().close();
      watchMoreSites();
    }
    watchUntil(() -> highest.values().stream().reduce(0L, Long::sum) == load.produced());
    watchDuring(() -> fleet.fleet().streamPublisher().publish(NAME));

    assertThat(look()).isEqualTo(highest);
    assertThat(sql().run("SELECT sum(count) FROM gauges", List.of()).value())
        .isEqualTo(String.valueOf(load.produced()));
  }

  @Test
  void aDropCoversTheRowsOfAnOpenSegmentOrIsNotSubmitted() throws IOException {
    startFleet("");
    replica(true);
    startStream(false, true, 1);
    fillOpenSegment(0);

    CatalogUpdate drop =
        new CatalogUpdate.Drop(new CatalogUpdate.Choice(Interval.ETERNITY, List.of(), true));
    fleet.finish(fleet.fleet().submitters().forOperator().update("drop", NAME, drop));
    assertThat(counts()).isEmpty();

    fillOpenSegment(PER_SITE);
    fleet.restart();
    Fleet idle = fleet.fleet();
    StreamPublisher impatient =
        new StreamPublisher(
            idle.client(),
            idle.liveStreams(),
            idle.catalogs(),
            idle.clock(),
            Duration.ofSeconds(1));
    assertThatThrownBy(() -> impatient.beforeChange(NAME))
        .isInstanceOf(NotPublishedException.class)
        .hasMessageContainingAll("no segment writer", "Nothing was submitted");
  }

  private void fillOpenSegment(long from) {
    Gauges.produce(
        InProcessFleet.servers(),
        topic,
        LongStream.range(from, from + PER_SITE).mapToObj(LiveSqlIT::event).toList());
    eventually("an open segment")
        .until(
            () ->
                counts().equals(Map.of(site(from), PER_SITE))
                    && fleet.fleet().streamPublisher().hasOpenSegments(NAME));
  }

  /** An empty period is none, so that the defaults hold. */
  private void startFleet(String period) {
    fleet = new InProcessFleet(folder, Map.of("publish-period", period));
    closer.register(fleet::close);
    topic = fleet.newTopic(2);
    fleet.startAll();
  }

  private InProcessFleet replica(boolean announced) {
    InProcessFleet process = announced ? new LiveReplica(fleet).process() : fleet.peer();
    if (!announced) {
      process.restart(new RealtimeService());
    }
    closer.register(process.fleet().lifecycle()::close);
    return process;
  }

  private void startStream(boolean rollup, boolean open, int replicas) {
    fleet.submitStream(Gauges.streamSpec(NAME, topic, InProcessFleet.servers(), rollup, ""));
    eventually("the replicas to hold the stream")
        .until(
            () ->
                servers().stream().filter(each -> each.datasources().containsKey(NAME)).count()
                        == replicas
                    && open
                        == (fleet
                                .fleet()
                                .liveStreams()
                                .values()
                                .getOrDefault(NAME, LiveStream.NONE)
                                .epoch()
                            != null));
  }

  private void watchMoreSites() {
    int sites = highest.size();
    watchUntil(() -> highest.size() > sites + 2);
  }

  private void watchDuring(Runnable work) {
    CompletableFuture<Void> done =
        CompletableFuture.runAsync(work, task -> new Thread(task).start());
    watchUntil(done::isDone);
    done.join();
  }

  private void watchUntil(BooleanSupplier condition) {
    Stopwatch waited = Stopwatch.createStarted();
    do {
      assertThat(waited.elapsed()).isLessThan(Duration.ofMinutes(3));
      look();
    } while (!condition.getAsBoolean());
  }

  /** Only the replacement may hide rows, all in one step, and only until it is rolled back. */
  private Map<String, Long> look() {
    Map<String, Long> counts = counts();
    boolean isReplaced = counts.containsKey(REPLACEMENT);
    Map<String, Long> streamed = Maps.filterKeys(counts, site -> !site.equals(REPLACEMENT));
    if (isReplaced && replaced.isEmpty()) {
      assertThat(counts).doesNotContainKey(site(0));
      replaced.addAll(highest.keySet());
    }
    assertThat(streamed.values()).allMatch(count -> count <= PER_SITE);
    highest.forEach(
        (site, before) -> {
          if (!isReplaced || !replaced.contains(site)) {
            assertThat(streamed.getOrDefault(site, 0L)).as(site).isGreaterThanOrEqualTo(before);
          }
        });
    streamed.forEach((site, count) -> highest.merge(site, count, Math::max));
    return counts;
  }

  private Map<String, Long> counts() {
    Sql.Answer answer;
    try {
      answer = sql().run(BY_SITE, servers());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (QueryException e) {
      // There are no columns until the first row.
      assertThat(highest).as(e.getMessage()).isEmpty();
      return Map.of();
    }
    assertThat(answer.publishedOnly()).isEmpty();
    return answer.rows().stream()
        .collect(Collectors.toMap(row -> row.get(0), row -> Long.valueOf(row.get(1))));
  }

  private Sql sql() {
    return new Sql(fleet.fleet().storage());
  }

  private Collection<RealtimeServer> servers() {
    return fleet.fleet().realtimeServers().alive().values();
  }

  private static String event(long id) {
    return "{\"ts\":%d,\"id\":%d,\"site\":\"%s\"}".formatted(Gauges.START + id, id, site(id));
  }

  private static String site(long id) {
    return "site" + id / PER_SITE;
  }
}
