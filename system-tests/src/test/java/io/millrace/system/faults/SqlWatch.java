package io.millrace.system.faults;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Ascii;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.collect.TreeMultiset;
import io.millrace.columns.Json;
import io.millrace.system.fixtures.Api;
import io.millrace.system.fixtures.Checkout;
import io.millrace.system.fixtures.Gauges;
import io.millrace.system.fixtures.Load;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongPredicate;
import java.util.stream.LongStream;

/** Queries a stream under load, to see that no minute ever counts more events than it has had. */
final class SqlWatch {
  private static final long MINUTE = Duration.ofMinutes(1).toMillis();

  private final Api api;
  private final String datasource;
  private final Load load;
  private final LongPredicate isStored;
  private final String sql;
  private final Multiset<Long> expected = HashMultiset.create();
  private final List<String> wrong = new ArrayList<>();
  private final Multiset<String> failures = TreeMultiset.create();
  private long known;
  private int answers;

  /** With ids, an event that is counted twice shows even while others of its minute are to come. */
  SqlWatch(Api api, String datasource, boolean hasIds, Load load, LongPredicate isStored) {
    this.api = api;
    this.datasource = datasource;
    this.load = load;
    this.isStored = isStored;
    sql =
        "SELECT epoch_ms(__time) // %d, sum(\"count\"), %s FROM \"%s\" GROUP BY 1"
            .formatted(MINUTE, hasIds ? "count(id) - count(DISTINCT id)" : "0", datasource);
  }

  /** Returns how many events the answer has, or 0 if there is none, as is allowed under a fault. */
  synchronized long look() {
    long events = 0;
    for (JsonNode row : ask()) {
      long minute = row.get(0).asLong();
      long count = row.get(1).asLong();
      if (count > expected.count(minute) || row.get(2).asLong() != 0) {
        wrong.add(
            "at %s, %s where the minute has had %d"
                .formatted(Instant.now(), row, expected.count(minute)));
      }
      events += count;
    }
    return events;
  }

  /** Waits for an answer that has as many events as have been produced so far. */
  void awaitAll() {
    long target = LongStream.range(0, load.produced()).filter(isStored).count();
    Checkout.eventually("SQL to count %d events of %s".formatted(target, datasource))
        .pollInterval(Duration.ofSeconds(1))
        .until(this::look, events -> events >= target);
    assertNeverWrong();
  }

  /** Waits for an answer with rows that are not published, even after it. */
  void awaitLiveRows() {
    Checkout.eventually("live rows of " + datasource)
        .pollInterval(Duration.ofSeconds(1))
        .until(() -> look() > api.ledger(datasource).stored());
  }

  private synchronized void assertNeverWrong() {
    assertThat(wrong).as("the minute, events and repeated ids of " + datasource).isEmpty();
  }

  @Override
  public synchronized String toString() {
    return "%s: %d answers, and these failures: %s".formatted(datasource, answers, failures);
  }

  private Iterable<JsonNode> ask() {
    try {
      HttpResponse<String> reply = api.send("POST", "/millrace/v1/query?format=json", sql);
      if (reply.statusCode() != 200) {
        throw new IOException(reply.body());
      }
      answers++;
      for (long produced = load.produced(); known < produced; known++) {
        expected.add(Math.floorDiv(Gauges.time(known), MINUTE), isStored.test(known) ? 1 : 0);
      }
      return Json.read(reply.body().getBytes(UTF_8), JsonNode.class).path("rows");
    } catch (IOException e) {
      failures.add(Ascii.truncate(e.toString(), 120, "..."));
      return List.of();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return List.of();
    }
  }
}
