package io.millrace.connector;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.primitives.Ints;
import com.google.common.util.concurrent.Uninterruptibles;
import io.millrace.event.BadEventException;
import io.millrace.fleet.client.Specs;
import io.millrace.fleet.protocol.Delivery;
import io.millrace.fleet.protocol.StoredSpec;
import io.millrace.fleet.protocol.StreamSpec;
import io.millrace.format.hbase.TableRow;
import io.millrace.pipeline.Pipeline;
import io.millrace.pipeline.Source;
import jakarta.inject.Singleton;
import jakarta.ws.rs.BadRequestException;
import jakarta.ws.rs.NotFoundException;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.function.Predicate;

/** Checks the requests that push events, and stores those that it takes. */
@Singleton
public final class Pushes {
  private static final Duration SPEC_AGE = Duration.ofSeconds(1);
  private static final Duration PATIENCE = Duration.ofSeconds(2);

  /** A request is in memory a few times over. */
  private static final int BYTES_AT_ONCE =
      Ints.saturatedCast(
          Math.max(Runtime.getRuntime().maxMemory() / 12, 2L * PushRequest.MAX_BYTES));

  private final Specs specs;
  private final Inboxes inboxes;
  private final RecentKeys keys;
  private final Semaphore memory = new Semaphore(BYTES_AT_ONCE, true);

  Pushes(Specs specs, Inboxes inboxes, Clock clock) {
    this.specs = specs;
    this.inboxes = inboxes;
    keys = new RecentKeys(clock);
  }

  /** Returns once the events are durable. The name is a datasource's, or else its service's. */
  PushedEvents push(String name, PushRequest request) throws IOException {
    StreamSpec stream = stream(name);
    Pipeline pipeline = specs.pipeline(stream);
    int bytes = request.bytesAtMost();
    if (!Uninterruptibles.tryAcquireUninterruptibly(memory, bytes, PATIENCE)) {
      throw Inboxes.tooMany("too many events are on their way to Kafka");
    }
    try {
      Delivery delivery = request.read(pipeline);
      PushedEvents events = new PushedEvents(pipeline, delivery);
      events
          .objection()
          .ifPresent(
              reason -> {
                throw new BadRequestException("no event was taken: " + reason);
              });
      if (events.count() == 0) {
        return events;
      }
      if (pipeline.source() instanceof Source.Push push) {
        keys.refuseReuse(stream.id(), delivery);
        inboxes.store(stream, List.of(delivery));
        keys.remember(stream.id(), delivery, push.idWindow());
      } else {
        inboxes.store(stream, byRow(delivery));
      }
      return events;
    } finally {
      memory.release(bytes);
    }
  }

  /** Two parsers must never read and write one row at once, or the older reading could win. */
  private static List<Delivery> byRow(Delivery notices) {
    try {
      return new String(notices.body(), UTF_8)
          .lines()
          .map(line -> line.getBytes(UTF_8))
          .map(
              line ->
                  new Delivery(
                      null,
                      null,
                      line,
                      Map.of(),
                      Arrays.hashCode(TableRow.read(line, 0, line.length).key())))
          .toList();
    } catch (BadEventException e) {
      throw new BadRequestException(e.reason());
    }
  }

  private StreamSpec stream(String name) {
    return find(name, specs.recent(SPEC_AGE))
        .or(() -> find(name, specs.refresh()))
        .orElseThrow(
            () -> new NotFoundException("no supervisor of the type push is named " + name));
  }

  private Optional<StreamSpec> find(String name, Collection<StoredSpec> all) {
    Predicate<StreamSpec> takesPushes =
        each ->
            !each.terminated()
                && (specs.source(each) instanceof Source.Push
                    || specs.source(each) instanceof Source.Replication);
    return specs
        .knownStream(name)
        .filter(takesPushes)
        .or(
            () ->
                Specs.streamsOf(all).stream()
                    .filter(takesPushes)
                    .filter(
                        each ->
                            specs.source(each) instanceof Source.Push push
                                && name.equals(push.serviceName()))
                    .findFirst());
  }
}
