package io.millrace.system.connectors;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import io.millrace.fleet.protocol.Topic;
import io.millrace.ingest.Findings;
import io.millrace.pipeline.Limits;
import io.millrace.system.fixtures.Checkout;
import io.millrace.system.fixtures.Gauges;
import io.millrace.system.fixtures.InProcessFleet;
import io.millrace.system.fixtures.Replica;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Reading a real RabbitMQ. {@code make test-servers} runs it. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class RabbitIT {
  private static final int MESSAGES = 20_000;

  private RabbitServer server;
  private Connection connection;
  private InProcessFleet fleet;
  private Replica connector;

  @BeforeAll
  void start(@TempDir Path folder) throws Exception {
    fleet = new InProcessFleet(folder);
    connector = fleet.startWithConnectorApart(Map.of());
    server = new RabbitServer(Files.createDirectory(folder.resolve("rabbit")));
    connection = server.connect();
  }

  @AfterAll
  void stop() {
    connector.close();
    fleet.close();
    connection.abort();
    server.close();
  }

  @ParameterizedTest
  @EnumSource(Mishap.class)
  void messagesWithIdsAreStoredOnceAndThoseWithoutAreNotLost(Mishap mishap) throws Exception {
    try (Tap tap = new Tap(server.port());
        Channel channel = connection.createChannel()) {
      String named = "named" + mishap;
      String nameless = "nameless" + mishap;
      for (String queue : List.of(named, nameless)) {
        fleet.submitStream(spec(queue, tap.port(), ""));
        Checkout.eventually("a consumer")
            .until(() -> connection.createChannel().consumerCount(queue) == 1);
      }
      // What the connector has stored from now on is never acknowledged.
      tap.deafen();
      for (int id = 0; id < MESSAGES; id++) {
        publish(channel, named, "event " + id, Gauges.event(id));
        publish(channel, nameless, null, Gauges.event(id));
      }
      fleet.awaitLedger(named, ledger -> ledger.read() > 0);
      fleet.awaitLedger(nameless, ledger -> ledger.read() > 0);

      mishap.strike(connector, tap);

      fleet.awaitPublished(named, MESSAGES);
      Checkout.eventually("every message")
          .until(() -> Set.copyOf(fleet.published(nameless).ids()).size() == MESSAGES);
      assertThat(fleet.published(nameless).ids())
          .as("some must have come twice")
          .hasSizeGreaterThan(MESSAGES);
      Checkout.eventually("the last message")
          .until(() -> fleet.published(named).ids().contains(MESSAGES - 1L));
      fleet.published(named).assertHolds(LongStream.range(0, MESSAGES));
    }
  }

  @Test
  void whatCannotBeStoredIsKeptAndTheQueueGoesOn() throws Exception {
    try (Channel channel = connection.createChannel()) {
      channel.queueDeclare("odd", true, false, false, Map.of("x-queue-type", "quorum"));
      channel.queueBind("odd", "amq.topic", "odd");
      publish(channel, "odd", "1", Gauges.event(1));
      publish(channel, "odd", "1", Gauges.event(9));
      publish(channel, "odd", "2", "x".repeat(9 << 20));
      publish(channel, "odd", "3", Gauges.event(2));
      fleet.submitStream(spec("odd", server.port(), ",'password':'hunter2'"));
      Checkout.eventually("the problem")
          .untilAsserted(
              () ->
                  assertThat(fleet.fleet().sharedStatus().current("source of odd"::equals))
                      .singleElement()
                      .asString()
                      .contains("ACCESS_REFUSED")
                      .doesNotContain("hunter2"));

      fleet.submitStream(spec("odd", server.port(), ""));

      assertThat(fleet.awaitPublished("odd", 4).firstRejects())
          .extracting(Findings.Reject::reason)
          .containsExactlyInAnyOrder(
              Limits.OVERSIZED, "the id \"1\" came before, with other content");
      fleet.published("odd").assertHolds(LongStream.of(1, 2));
      assertThat(fleet.read(Topic.REJECTS, 19).stream().mapToInt(part -> part.value().length).sum())
          .isEqualTo((9 << 20) + Gauges.event(9).length());
      assertThat(fleet.fleet().rejects().groups("odd"))
          .extracting(group -> group.kind() + " " + group.replayable())
          .containsExactlyInAnyOrder("limit 0", "value 1");
    }
  }

  private static void publish(Channel channel, String key, String id, String body)
      throws IOException {
    channel.basicPublish(
        "amq.topic",
        key,
        new AMQP.BasicProperties.Builder().messageId(id).build(),
        body.getBytes(UTF_8));
  }

  private static String spec(String queue, int port, String login) {
    return Gauges.spec(
        "realtime",
        queue,
        false,
        "'firehose':{'type':'rabbitmq','connection':{'host':'127.0.0.1','port':'%d'%s},'config':{'exchange':'amq.topic','queue':'%s','routingKey':'%3$s'}}"
            .formatted(port, login, queue),
        "");
  }
}
