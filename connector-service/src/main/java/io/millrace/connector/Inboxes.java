package io.millrace.connector;

import com.google.common.base.Suppliers;
import io.millrace.fleet.inputs.StreamOffsets;
import io.millrace.fleet.kafka.Broker;
import io.millrace.fleet.kafka.Topics;
import io.millrace.fleet.process.Lifecycle;
import io.millrace.fleet.protocol.Delivery;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.protocol.StreamSpec;
import io.millrace.fleet.settings.FleetSettings;
import jakarta.inject.Singleton;
import jakarta.ws.rs.ClientErrorException;
import jakarta.ws.rs.core.HttpHeaders;
import jakarta.ws.rs.core.Response;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;

/** Writes pushed events to their datasources' inboxes, for as long as the parsers keep up. */
@Singleton
public final class Inboxes {
  private static final int WRITE_MILLIS = 20_000;

  private final Topics topics;
  private final FleetSettings settings;
  private final StreamOffsets offsets;
  private final Supplier<Producer<byte[], byte[]>> producer;
  private final Map<PipelineId, Backlog> backlogs = new ConcurrentHashMap<>();

  Inboxes(
      Lifecycle lifecycle,
      Broker broker,
      Topics topics,
      FleetSettings settings,
      StreamOffsets offsets) {
    this.topics = topics;
    this.settings = settings;
    this.offsets = offsets;
    producer =
        Suppliers.memoize(
            () ->
                lifecycle.own(
                    broker.newProducer(
                        Map.of(
                            ProducerConfig.BATCH_SIZE_CONFIG,
                            256 << 10,
                            ProducerConfig.REQUEST_TIMEOUT_MS_CONFIG,
                            WRITE_MILLIS / 2,
                            ProducerConfig.DELIVERY_TIMEOUT_MS_CONFIG,
                            WRITE_MILLIS))));
  }

  /** Returns once the messages are durable. */
  void store(StreamSpec stream, List<Delivery> messages) {
    String datasource = stream.id().datasource();
    Backlog backlog = backlogs.computeIfAbsent(stream.id(), id -> backlogOf(stream));
    if (backlog.isFull()) {
      throw tooMany(
          datasource
              + (stream.suspended()
                  ? " is suspended, and its inbox is full"
                  : " is too far behind"));
    }
    String inbox = topics.inbox(datasource);
    messages.stream()
        .map(message -> producer.get().send(message.toRecord(inbox, topics.partitions(inbox))))
        .toList()
        .forEach(Broker::await);
    messages.forEach(message -> backlog.took(message.body().length));
  }

  private Backlog backlogOf(StreamSpec stream) {
    return new Backlog(
        (long) settings.pushBacklogMib() << 20,
        Suppliers.memoizeWithExpiration(
            () ->
                StreamOffsets.lag(
                    offsets.places(List.of(stream)).getOrDefault(stream.id(), Map.of())),
            Duration.ofSeconds(1)));
  }

  static ClientErrorException tooMany(String reason) {
    return new ClientErrorException(
        reason + "; send these again in a moment",
        Response.status(Response.Status.TOO_MANY_REQUESTS)
            .header(HttpHeaders.RETRY_AFTER, 1)
            .build());
  }
}
