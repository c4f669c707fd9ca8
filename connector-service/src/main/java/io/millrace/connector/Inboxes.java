package io.millrace.connector;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Suppliers;
import com.google.common.primitives.Ints;
import com.google.common.util.concurrent.Uninterruptibles;
import io.millrace.event.BadEventException;
import io.millrace.fleet.Fleet;
import io.millrace.fleet.kafka.Broker;
import io.millrace.fleet.protocol.Delivery;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.protocol.StoredSpec;
import io.millrace.format.hbase.TableRow;
import io.millrace.pipeline.Pipeline;
import io.millrace.pipeline.Source;
import jakarta.inject.Singleton;
import jakarta.ws.rs.BadRequestException;
import jakarta.ws.rs.ClientErrorException;
import jakarta.ws.rs.NotFoundException;
import jakarta.ws.rs.core.HttpHeaders;
import jakarta.ws.rs.core.Response;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;

/** Writes pushed events to their datasources' inboxes, for as long as the parsers keep up. */
@Singleton
public final class Inboxes {
  private static final Duration SPEC_AGE = Duration.ofSeconds(1);
  private static final Duration PATIENCE = Duration.ofSeconds(2);
  private static final int WRITE_MILLIS = 20_000;

  /** A request is in memory a few times over. */
  private static final int BYTES_AT_ONCE =
      Ints.saturatedCast(
          Math.max(Runtime.getRuntime().maxMemory() / 12, 2L * PushRequest.MAX_BYTES));

  private final Fleet fleet;
  private final Supplier<Producer<byte[], byte[]>> producer;
  private final Semaphore memory = new Semaphore(BYTES_AT_ONCE, true);
  private final Map<PipelineId, Backlog> backlogs = new ConcurrentHashMap<>();
  private final RecentKeys keys = new RecentKeys();

  Inboxes(Fleet fleet) {
    this.fleet = fleet;
    producer =
        Suppliers.memoize(
            () ->
                fleet.own(
                    fleet
                        .broker()
                        .newProducer(
                            Map.of(
                                ProducerConfig.BATCH_SIZE_CONFIG,
                                256 << 10,
                                ProducerConfig.REQUEST_TIMEOUT_MS_CONFIG,
                                WRITE_MILLIS / 2,
                                ProducerConfig.DELIVERY_TIMEOUT_MS_CONFIG,
                                WRITE_MILLIS))));
  }

  /** Returns once the events are durable. The name is a datasource's, or else its service's. */
  PushedEvents push(String name, PushRequest request) throws IOException {
    StoredSpec stream = stream(name);
    Pipeline pipeline = fleet.specs().pipeline(stream);
    int bytes = request.bytesAtMost();
    if (!Uninterruptibles.tryAcquireUninterruptibly(memory, bytes, PATIENCE)) {
      throw tooMany("too many events are on their way to Kafka");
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
        store(stream, List.of(delivery));
        keys.remember(stream.id(), delivery, push.idWindow());
      } else {
        store(stream, byRow(delivery));
      }
      return events;
    } finally {
      memory.release(bytes);
    }
  }

  /** Returns once the messages are durable. */
  void store(StoredSpec stream, List<Delivery> messages) {
    String datasource = stream.id().datasource();
    Backlog backlog = backlogs.computeIfAbsent(stream.id(), id -> new Backlog(fleet, stream));
    if (backlog.isFull()) {
      throw tooMany(
          datasource
              + (stream.suspended()
                  ? " is suspended, and its inbox is full"
                  : " is too far behind"));
    }
    messages.stream()
        .map(message -> producer.get().send(message.toRecord(fleet.topics(), datasource)))
        .toList()
        .forEach(Broker::await);
    messages.forEach(message -> backlog.took(message.body().length));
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

  private StoredSpec stream(String name) {
    return find(name, fleet.specs().recent(SPEC_AGE))
        .or(() -> find(name, fleet.specs().refresh()))
        .orElseThrow(
            () -> new NotFoundException("no supervisor of the type push is named " + name));
  }

  private Optional<StoredSpec> find(String name, Collection<StoredSpec> specs) {
    Predicate<StoredSpec> takesPushes =
        each ->
            !each.id().isJob()
                && !each.terminated()
                && (fleet.specs().source(each) instanceof Source.Push
                    || fleet.specs().source(each) instanceof Source.Replication);
    return Optional.ofNullable(fleet.specs().known(PipelineId.stream(name)))
        .filter(takesPushes)
        .or(
            () ->
                specs.stream()
                    .filter(takesPushes)
                    .filter(
                        each ->
                            fleet.specs().source(each) instanceof Source.Push push
                                && name.equals(push.serviceName()))
                    .findFirst());
  }

  private static ClientErrorException tooMany(String reason) {
    return new ClientErrorException(
        reason + "; send these again in a moment",
        Response.status(Response.Status.TOO_MANY_REQUESTS)
            .header(HttpHeaders.RETRY_AFTER, 1)
            .build());
  }
}
