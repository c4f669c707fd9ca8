package io.millrace.connector;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Strings;
import com.google.common.collect.Lists;
import com.google.common.collect.Queues;
import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.ShutdownSignalException;
import io.millrace.catalog.CatalogUpdate;
import io.millrace.catalog.RejectFile;
import io.millrace.fleet.client.FleetClient;
import io.millrace.fleet.kafka.Broker;
import io.millrace.fleet.kafka.Topics;
import io.millrace.fleet.protocol.BlockContext;
import io.millrace.fleet.protocol.Compressed;
import io.millrace.fleet.protocol.Counter;
import io.millrace.fleet.protocol.Counts;
import io.millrace.fleet.protocol.Delivery;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.protocol.Report;
import io.millrace.fleet.protocol.Topic;
import io.millrace.fleet.rejects.Reject;
import io.millrace.fleet.rejects.RejectWriter;
import io.millrace.fleet.stage.Problems;
import io.millrace.ingest.Findings;
import io.millrace.pipeline.Limits;
import io.millrace.pipeline.Login;
import io.millrace.pipeline.Source;
import io.millrace.storage.DeepStorage;
import java.io.IOException;
import java.net.URISyntaxException;
import java.security.GeneralSecurityException;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.net.ssl.SSLContext;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/**
 * Moves a queue's messages to a datasource's inbox, and acknowledges each once it is there. Every
 * replica takes some.
 */
record RabbitFeed(
    Broker broker,
    Topics topics,
    FleetClient client,
    DeepStorage storage,
    Clock clock,
    PipelineId id,
    Source.Rabbit source)
    implements Feed {
  private static final int HEARTBEAT_SECONDS = 10;
  private static final int TIMEOUT_MILLIS = 10_000;

  /** RabbitMQ's own limit. A client that has a lower one hangs up on such a message each time. */
  private static final int MAX_MESSAGE_BYTES = 128 << 20;

  private record Arrival(long tag, @Nullable String id, byte[] body) {}

  @Override
  public void run(Runnable working) throws IOException, InterruptedException {
    Connection connection = connect();
    try (Producer<byte[], byte[]> producer =
        broker.newProducer(
            Map.of(
                ProducerConfig.BATCH_SIZE_CONFIG,
                256 << 10,
                ProducerConfig.LINGER_MS_CONFIG,
                1_000))) {
      Channel channel = declare(connection);
      channel.basicQos(source.prefetch());
      BlockingQueue<Arrival> arrivals = new LinkedBlockingQueue<>();
      AtomicBoolean cancelled = new AtomicBoolean();
      channel.basicConsume(
          source.queue(),
          false,
          (consumer, message) ->
              arrivals.add(
                  new Arrival(
                      message.getEnvelope().getDeliveryTag(),
                      Strings.emptyToNull(message.getProperties().getMessageId()),
                      message.getBody())),
          consumer -> cancelled.set(true));
      while (channel.isOpen() && !cancelled.get()) {
        working.run();
        Arrival first = arrivals.poll(500, TimeUnit.MILLISECONDS);
        if (first != null) {
          List<Arrival> batch = Lists.newArrayList(first);
          // Each write is flushed to disk, so it is worth a short wait for more.
          Queues.drain(arrivals, batch, source.prefetch() / 2, Duration.ofMillis(20));
          store(batch, producer);
          channel.basicAck(batch.get(batch.size() - 1).tag, true);
        }
      }
      throw cancelled.get()
          ? new IOException("the queue " + source.queue() + " was deleted")
          : failure(channel.getCloseReason());
    } catch (IOException e) {
      throw e.getCause() instanceof ShutdownSignalException signal ? failure(signal) : e;
    } finally {
      connection.abort(TIMEOUT_MILLIS / 10);
    }
  }

  private void store(List<Arrival> batch, Producer<byte[], byte[]> producer) throws IOException {
    String inbox = topics.inbox(id.datasource());
    List<Future<?>> writes = new ArrayList<>();
    for (Arrival message : batch) {
      if (message.body.length <= Limits.MAX_EVENT_BYTES) {
        writes.add(
            producer.send(
                new Delivery(message.id, null, message.body)
                    .toRecord(inbox, topics.partitions(inbox))));
      } else {
        reject(message, producer, writes);
      }
    }
    producer.flush();
    writes.forEach(Broker::await);
  }

  /**
   * It fits no record, so it goes straight to deep storage. Its origin tells its parts from others.
   */
  private void reject(Arrival message, Producer<byte[], byte[]> producer, List<Future<?>> writes)
      throws IOException {
    String origin = source.queue() + "@" + UUID.randomUUID();
    Reject reject =
        new Reject(id, origin, "limit", null, Limits.OVERSIZED, null, null, 1, message.body);
    RejectFile file =
        RejectWriter.upload(
            storage,
            id.datasource(),
            new BlockContext.Rejects(RejectFile.Kind.LISTED, null),
            clock.millis(),
            target -> target.accept(reject));
    for (Reject.Part part : reject.parts()) {
      writes.add(
          producer.send(
              new ProducerRecord<>(
                  topics.name(Topic.REJECTS),
                  0,
                  id.datasource().getBytes(UTF_8),
                  part.value(),
                  part.headers())));
    }
    Findings found =
        new Findings(List.of(new Findings.Reject(origin, Limits.OVERSIZED)), List.of(), null);
    client.report(new Report.Counted(id, Counts.NONE, found, null));
    Counts counts =
        Counts.of(Counter.READ, 1)
            .plus(Counter.REJECTED, 1)
            .plus(Counter.REJECTS_SENT, 1)
            .plus(Counter.UPLOADED, 1);
    client.report(
        new Report.Proposed(id, counts),
        Compressed.write(
            new CatalogUpdate.Streamed(
                new CatalogUpdate.Append(List.of(), List.of()), List.of(file), List.of())));
  }

  private Connection connect() throws IOException {
    ConnectionFactory factory = new ConnectionFactory();
    Login login = source.login();
    if (login != null) {
      factory.setUsername(login.name().reveal());
      factory.setPassword(login.password().reveal());
    }
    factory.setAutomaticRecoveryEnabled(false);
    factory.setRequestedHeartbeat(HEARTBEAT_SECONDS);
    factory.setConnectionTimeout(TIMEOUT_MILLIS);
    factory.setMaxInboundMessageBodySize(MAX_MESSAGE_BYTES);
    try {
      if (source.uri().reveal().startsWith("amqps:")) {
        // Left to itself, the client would trust any certificate.
        factory.useSslProtocol(SSLContext.getDefault());
        factory.enableHostnameVerification();
      }
      factory.setUri(source.uri().reveal());
      return factory.newConnection("millrace " + id.datasource());
    } catch (URISyntaxException | IllegalArgumentException | GeneralSecurityException e) {
      // The client's message quotes the address, password and all.
      throw new IOException("RabbitMQ's client cannot use the address");
    } catch (IOException | TimeoutException e) {
      throw new IOException(
          "cannot connect to RabbitMQ at %s:%d: %s"
              .formatted(
                  factory.getHost(),
                  factory.getPort(),
                  e.getCause() instanceof ShutdownSignalException signal
                      ? reason(signal)
                      : Problems.describe(e)));
    }
  }

  /** A queue that is there is left as it is, since declaring it with other arguments would fail. */
  private Channel declare(Connection connection) throws IOException {
    Channel channel = connection.createChannel();
    try {
      channel.queueDeclarePassive(source.queue());
    } catch (IOException absent) {
      channel = connection.createChannel();
      channel.queueDeclare(source.queue(), source.durable(), false, false, null);
    }
    if (source.exchange() != null) {
      channel.queueBind(source.queue(), source.exchange(), source.routingKey());
    }
    return channel;
  }

  private static IOException failure(ShutdownSignalException signal) {
    return new IOException("RabbitMQ: " + reason(signal));
  }

  private static String reason(ShutdownSignalException signal) {
    if (signal.getReason() instanceof AMQP.Channel.Close close) {
      return close.getReplyText();
    }
    return signal.getReason() instanceof AMQP.Connection.Close close
        ? close.getReplyText()
        : "the connection was lost";
  }
}
