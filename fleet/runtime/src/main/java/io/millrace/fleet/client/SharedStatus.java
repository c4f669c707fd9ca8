package io.millrace.fleet.client;

import io.millrace.columns.Json;
import io.millrace.fleet.kafka.Broker;
import io.millrace.fleet.kafka.BrokerHealth;
import io.millrace.fleet.kafka.Table;
import io.millrace.fleet.kafka.Topics;
import io.millrace.fleet.protocol.Topic;
import io.millrace.fleet.settings.FleetSettings;
import io.millrace.fleet.settings.SettingFiles;
import io.millrace.fleet.stage.Problems;
import java.time.Clock;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.eclipse.microprofile.config.Config;
import org.jspecify.annotations.Nullable;

/**
 * Shares each process's problems, so that the API can say what holds a datasource up, and the files
 * that its settings name, so that no other process on its machine reads them for a spec.
 */
public final class SharedStatus {
  private static final long REPEAT_MILLIS = 10_000;

  /** A process that has been silent for this long has gone. */
  private static final long EXPIRY_MILLIS = 3 * REPEAT_MILLIS;

  /** A process's files stay private while it is down, and for this long after a setting changes. */
  private static final long FILES_EXPIRY_MILLIS = Duration.ofDays(7).toMillis();

  private static final long FILES_REPEAT_MILLIS = Duration.ofHours(1).toMillis();

  private final Broker broker;
  private final Topics topics;
  private final Problems problems;
  private final BrokerHealth brokerHealth;
  private final Clock clock;
  private final Table<Notice> table;
  private final String process = UUID.randomUUID().toString();
  private Notice sent = new Notice(0, Map.of(), null);
  private long filesSentAt;

  /** A process's problems by subject, or else its files. */
  public record Notice(long time, Map<String, String> problems, @Nullable List<String> files) {}

  public SharedStatus(
      Table<Notice> table,
      Broker broker,
      Topics topics,
      Problems problems,
      BrokerHealth brokerHealth,
      Clock clock) {
    this.broker = broker;
    this.topics = topics;
    this.problems = problems;
    this.brokerHealth = brokerHealth;
    this.clock = clock;
    this.table = table;
  }

  /** Every process's problems, each as its subject and its text. */
  public List<String> current(Predicate<String> subjects) {
    long now = clock.millis();
    return table.refresh().values().stream()
        .filter(notice -> now - notice.time < EXPIRY_MILLIS)
        .flatMap(notice -> notice.problems.entrySet().stream())
        .filter(problem -> subjects.test(problem.getKey()))
        .map(problem -> problem.getKey() + ": " + problem.getValue())
        .distinct()
        .sorted()
        .toList();
  }

  /** The files that any process's settings name. */
  public List<String> files() {
    long now = clock.millis();
    return table.refresh().values().stream()
        .filter(notice -> now - notice.time < FILES_EXPIRY_MILLIS)
        .flatMap(notice -> Stream.ofNullable(notice.files).flatMap(List::stream))
        .toList();
  }

  public void share() {
    Notice notice = new Notice(clock.millis(), Map.copyOf(problems.current()), null);
    boolean due =
        !notice.problems.equals(sent.problems)
            || (!notice.problems.isEmpty() && notice.time - sent.time > REPEAT_MILLIS);
    if (due && !brokerHealth.isLost()) {
      broker.send(
          topics.name(Topic.NOTICES),
          Collections.singletonMap(process, notice.problems.isEmpty() ? null : Json.write(notice)));
      sent = notice;
    }
  }

  /** Processes with the same files share one key, so that restarts leave no more of them. */
  public void shareFiles(FleetSettings settings, Config config) {
    long now = clock.millis();
    if (now - filesSentAt < FILES_REPEAT_MILLIS || brokerHealth.isLost()) {
      return;
    }
    List<String> files = SettingFiles.of(settings, config);
    broker.send(
        topics.name(Topic.NOTICES),
        Map.of(
            UUID.nameUUIDFromBytes(Json.write(files)).toString(),
            Json.write(new Notice(now, Map.of(), files))));
    filesSentAt = now;
  }
}
