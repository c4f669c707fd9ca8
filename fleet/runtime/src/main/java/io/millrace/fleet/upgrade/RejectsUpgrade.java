package io.millrace.fleet.upgrade;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Stopwatch;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Multimaps;
import com.google.common.collect.Sets;
import com.google.common.util.concurrent.Uninterruptibles;
import io.millrace.catalog.Catalog;
import io.millrace.catalog.Catalogs;
import io.millrace.catalog.Positions;
import io.millrace.columns.Interval;
import io.millrace.fleet.client.FleetClient;
import io.millrace.fleet.client.Specs;
import io.millrace.fleet.kafka.Broker;
import io.millrace.fleet.kafka.Topics;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.protocol.StoredSpec;
import io.millrace.fleet.protocol.Topic;
import io.millrace.fleet.stage.Problems;
import io.millrace.storage.DeepStorage;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import org.apache.commons.io.function.IORunnable;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.config.TopicConfig;
import org.jspecify.annotations.Nullable;

/**
 * Moves the rejects that earlier releases kept only in a topic into the catalogs, and then lets
 * that topic expire.
 *
 * <p>One commit takes in a datasource's rejects, and its catalog refuses a second. So any writer
 * may start again at any point, and only leaves files for the sweep.
 */
public final class RejectsUpgrade {
  private static final Duration RETRY_AFTER = Duration.ofSeconds(30);
  private static final Duration PATIENCE = Duration.ofSeconds(20);
  private static final long MAX_BYTES_IN_MEMORY = 32 << 20;

  private final OldTopics topics;
  private final Specs specs;
  private final EarlierWork earlier;
  private final Catalogs catalogs;
  private final DeepStorage storage;
  private final FleetClient client;
  private final Problems problems;

  private final Cache<String, Boolean> tried =
      CacheBuilder.newBuilder().expireAfterWrite(RETRY_AFTER).build();
  private final Set<String> moved = new HashSet<>();
  private @Nullable Survey survey;
  private volatile boolean done;

  /** What no longer changes once the earlier release has stopped. */
  private record Survey(
      Map<String, OldHistory.Clues> clues, Map<PipelineId, List<Interval>> coverages) {}

  public RejectsUpgrade(
      OldTopics topics,
      EarlierWork earlier,
      Specs specs,
      Catalogs catalogs,
      DeepStorage storage,
      FleetClient client,
      Problems problems) {
    this.topics = topics;
    this.earlier = earlier;
    this.specs = specs;
    this.catalogs = catalogs;
    this.storage = storage;
    this.client = client;
    this.problems = problems;
  }

  /** Whether every datasource's rejects are in its catalog. */
  public boolean isDone() {
    done =
        done
            || setting(TopicConfig.SEGMENT_MS_CONFIG)
                .equals(Topics.FEED.get(TopicConfig.SEGMENT_MS_CONFIG));
    return done;
  }

  /**
   * Waits a while for a datasource's rejects, or with null for all, and returns whether they came.
   */
  public boolean await(@Nullable String datasource) {
    for (Stopwatch waited = Stopwatch.createStarted(); waited.elapsed().compareTo(PATIENCE) < 0; ) {
      if (isDone() || (datasource != null && hasImported(datasource))) {
        return true;
      }
      Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(250));
    }
    return false;
  }

  /** Goes as far as it can with the datasources that a writer owns. One thread calls it. */
  public void run(Predicate<String> owned) {
    if (isDone()) {
      moved.forEach(datasource -> problems.clear(subject(datasource)));
      moved.clear();
      survey = null;
      return;
    }
    try {
      survey = survey == null ? survey() : survey;
      run(survey, owned);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void run(Survey known, Predicate<String> owned) throws IOException {
    ListMultimap<String, StoredSpec> all =
        Multimaps.index(specs.refresh(), spec -> spec.id().datasource());
    Map<String, RejectsImport> imports = new HashMap<>();
    Set<String> left =
        new HashSet<>(Sets.difference(Sets.union(known.clues.keySet(), all.keySet()), moved));
    for (String datasource : left) {
      attempt(
          datasource,
          () -> {
            if (hasImported(datasource)
                || !(known.clues.containsKey(datasource) || catalogs.has(datasource))) {
              moved.add(datasource);
              problems.clear(subject(datasource));
            } else if (owned.test(datasource) && tried.getIfPresent(datasource) == null) {
              begin(datasource, known, all.get(datasource))
                  .ifPresent(begun -> imports.put(datasource, begun));
            }
          });
    }
    if (moved.containsAll(left)) {
      letExpire();
    } else if (!imports.isEmpty()) {
      copy(imports);
    }
  }

  private Survey survey() throws IOException {
    ListMultimap<String, OldTopics.Reset> resets =
        Multimaps.index(topics.resets(), OldTopics.Reset::datasource);
    Map<String, OldHistory.Clues> clues = new HashMap<>();
    topics.forEachReject(
        old ->
            clues
                .computeIfAbsent(
                    old.reject().id().datasource(), name -> new OldHistory.Clues(resets.get(name)))
                .note(old));
    return new Survey(clues, topics.coverages());
  }

  /** Empty until what was under way at the upgrade is committed, so that its fate is known. */
  private Optional<RejectsImport> begin(String datasource, Survey known, List<StoredSpec> stored) {
    OldHistory.Clues clues = known.clues.getOrDefault(datasource, new OldHistory.Clues(List.of()));
    List<StoredSpec> jobs = earlier.jobs(stored);
    // The catalog is read first, since the ledger hears of a rollback before deep storage does.
    List<Positions> positions = catalogs.latest(datasource, Catalog::positions);
    Optional<String> wait = earlier.awaited(datasource, jobs, clues, positions);
    if (wait.isPresent()) {
      problems.report(subject(datasource), "waiting for " + wait.get());
      return Optional.empty();
    }
    tried.put(datasource, true);
    return Optional.of(
        catalogs.cached(
            datasource,
            catalog ->
                new RejectsImport(
                    catalog, clues, jobs, earlier::progress, known.coverages, specs, storage)));
  }

  /**
   * One reading of the topic serves all. A datasource that fails drops out, until its next turn.
   */
  private void copy(Map<String, RejectsImport> imports) throws IOException {
    AtomicLong bytes = new AtomicLong();
    topics.forEachReject(
        old -> {
          RejectsImport target = imports.get(old.reject().id().datasource());
          if (target != null && bytes.addAndGet(target.add(old)) > MAX_BYTES_IN_MEMORY) {
            imports.entrySet().removeIf(each -> !attempt(each.getKey(), each.getValue()::flush));
            bytes.set(0);
          }
        });
    imports.forEach(
        (datasource, whole) -> {
          attempt(datasource, () -> client.propose(PipelineId.stream(datasource), whole.finish()));
          tried.put(datasource, true);
        });
  }

  /** A retention that the user has set stays. */
  private void letExpire() {
    List<AlterConfigOp> changes = new ArrayList<>();
    Topics.FEED.forEach(
        (name, value) -> {
          if (!name.equals(TopicConfig.RETENTION_MS_CONFIG) || setting(name).equals("-1")) {
            changes.add(new AlterConfigOp(new ConfigEntry(name, value), AlterConfigOp.OpType.SET));
          }
        });
    Broker.await(topics.broker().admin().incrementalAlterConfigs(Map.of(topic(), changes)).all());
  }

  private boolean attempt(String datasource, IORunnable step) {
    try {
      step.run();
      return true;
    } catch (IOException | RuntimeException e) {
      problems.retrying(subject(datasource), e);
      return false;
    }
  }

  private boolean hasImported(String datasource) {
    return catalogs.latest(datasource, catalog -> catalog.rejects().hasImported());
  }

  private String setting(String name) {
    return requireNonNull(
            Broker.await(topics.broker().admin().describeConfigs(List.of(topic())).all())
                .get(topic()))
        .get(name)
        .value();
  }

  private ConfigResource topic() {
    return new ConfigResource(ConfigResource.Type.TOPIC, Topic.REJECTS.nameIn(topics.fleet()));
  }

  private static String subject(String datasource) {
    return "moving the rejects of " + datasource;
  }
}
