package io.millrace.system.connectors;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.columns.Json;
import io.millrace.connector.FlumeFeed;
import io.millrace.spec.SpecException;
import io.millrace.system.fixtures.Checkout;
import io.millrace.system.fixtures.Gauges;
import io.millrace.system.fixtures.InProcessFleet;
import io.millrace.system.fixtures.Replica;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.apache.flume.Event;
import org.apache.flume.api.RpcClient;
import org.apache.flume.api.RpcClientFactory;
import org.apache.flume.event.EventBuilder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Flume's own client sends log lines, which a morphline makes rows of. */
class FlumeTest {
  private static final String MORPHLINE =
      """
      morphlines : [{ id : log, importCommands : ["org.kitesdk.**"], commands : [
        { readLine { charset : UTF-8 } }
        { grok { expressions { message : \"""(?<ts>\\d+) #(?<id>\\d+) (?<litres>\\d+) %s\""" } } }
        %s
      ] }]""";

  @TempDir private Path folder;

  @Test
  void eventsWithTheirHeadersAreStoredOnceThroughAKillAndARejectCanBeReplayed() throws Exception {
    FlumeFeed.trustProtocol();
    int port = Checkout.freePort();
    try (InProcessFleet fleet = new InProcessFleet(folder);
        Replica connector = fleet.startWithConnectorApart(Map.of())) {
      fleet.submitStream(spec(port, MORPHLINE.formatted("l", "")));
      send(port, 0, 100, "l");
      connector.kill();
      fleet.awaitPublished("weir", 100);
      connector.start();

      send(port, 50, 200, "l");
      send(port, 200, 201, "litres");

      assertThat(fleet.awaitPublished("weir", 201).rejected()).isOne();
      fleet.finish(
          fleet
              .fleet()
              .submitters()
              .forOperator()
              .replay("weir", spec(port, MORPHLINE.formatted("l.*", "")))
              .id());
      fleet.published("weir").assertHolds(LongStream.range(0, 201));
    }
  }

  @Test
  void overTheApiAMorphlineGetsOnlyWhatTheOperatorAllows() throws IOException {
    Path secret = Files.writeString(folder.resolve("secret.conf"), "a : hunter2");
    String code = MORPHLINE.formatted("l", "{ java { code : \"return child.process(record);\" } }");
    try (InProcessFleet fleet =
        new InProcessFleet(
            folder,
            Map.of("file-roots", folder.resolve("allowed").toString(), "flume-ports", "4141"))) {
      Map.of(
              spec(4142, MORPHLINE.formatted("l", "")), "millrace.flume-ports",
              spec(4141, code), "may not run code",
              spec(4141, "include file(\"" + secret + "\")\n" + code), "may not read",
              spec(
                      4141,
                      MORPHLINE.formatted(
                          "l", "{ setValues { site : ${AWS_SECRET_ACCESS_KEY} } }")),
                  "may not read the variable",
              spec(4141, MORPHLINE.formatted("l", "{ toStrng { field : id } }")), "toString")
          .forEach(
              (spec, cause) ->
                  assertThatThrownBy(() -> fleet.fleet().submitters().forApi().streams(spec, null))
                      .isInstanceOf(SpecException.class)
                      .hasMessageContaining(cause));

      fleet.set("allow-code", "true");
      fleet.restart();
      assertThat(fleet.fleet().submitters().forApi().streams(spec(4141, code), null)).hasSize(1);
    }
  }

  private static void send(int port, long from, long to, String unit) {
    List<Event> events =
        LongStream.range(from, to)
            .mapToObj(
                id ->
                    EventBuilder.withBody(
                        "%d #%d %d %s".formatted(Gauges.time(id), id, Gauges.litres(id), unit),
                        UTF_8,
                        Map.of("site", Gauges.site(id), "uuid", "event " + id)))
            .toList();
    Checkout.eventually("Flume's client to be answered")
        .untilAsserted(
            () -> {
              RpcClient client = RpcClientFactory.getDefaultInstance("127.0.0.1", port);
              try {
                client.appendBatch(events);
              } finally {
                client.close();
              }
            });
  }

  private static String spec(int port, String morphline) {
    return Gauges.spec("flume", "weir", false, "'port':%d,'idHeader':'uuid'".formatted(port), "")
        .replace(
            "{\"type\":\"json\"}",
            "{\"type\":\"morphline\",\"config\":" + new String(Json.write(morphline), UTF_8) + "}");
  }
}
