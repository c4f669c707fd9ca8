package io.millrace.system.api;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.catalog.CatalogUpdate;
import io.millrace.druid.time.Times;
import io.millrace.fleet.ledger.Ledger;
import io.millrace.fleet.protocol.LiveStream;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.ingest.Ingested;
import io.millrace.system.fixtures.Checkout;
import io.millrace.system.fixtures.Gauges;
import io.millrace.system.fixtures.InProcessFleet;
import io.millrace.system.fixtures.LiveReplica;
import io.millrace.system.fixtures.Replica;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.By;

/** The console in real Chromium, behind a token. {@code make test-servers} runs it. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class ConsoleIT {
  private static final String TOKEN = "a-token-for-the-console";
  private static final String MARKUP =
      "<img src=x onerror=document.title=1><script>document.title=1</script>";

  private Path folder;
  private InProcessFleet fleet;
  private Replica control;
  private Browser browser;

  @BeforeAll
  void start(@TempDir Path shared) throws IOException {
    folder = shared;
    Files.writeString(Files.createDirectory(folder.resolve("tokens")).resolve("write"), TOKEN);
    fleet = new InProcessFleet(folder);
    fleet.startAll();
    control =
        fleet.apart(
            "control-service",
            Map.of("MILLRACE_API_TOKENS_DIR", folder.resolve("tokens").toString()));
    control.api().awaitReady();
    browser = new Browser();
    browser.driver.get("http://anyone:" + TOKEN + "@127.0.0.1:" + control.api().port() + "/");
  }

  @AfterEach
  void noEventHasBecomeMarkup() {
    assertThat(browser.driver.findElements(By.cssSelector("main img, main script"))).isEmpty();
    assertThat(browser.complaints()).isEmpty();
  }

  @AfterAll
  void stop() {
    browser.close();
    control.close();
    fleet.close();
  }

  @Test
  @Order(1)
  void pastedEventsBecomeAQueryResult() throws IOException {
    browser.see("main", "There are none yet", "Every stage is keeping up");
    browser.picture("empty");
    browser.press("Load data");
    browser.press("Propose a spec");
    browser.see("[role=alert]", "give some events");
    browser.paste(
        "Events",
        IntStream.range(0, 24)
            .mapToObj(
                i ->
                    "2025-06-01T%02d:%02d:00Z,%s,%d"
                        .formatted(i / 4, i, i % 2 == 0 ? "weir" : MARKUP, 10 * i))
            .collect(Collectors.joining("\n", "time,site,litres\n", "")));
    browser.paste("Datasource", "pasted");
    browser.press("Propose a spec");
    browser.see("section[aria-label=Preview]", "1.0×", MARKUP);
    browser.reach("Roll up into").sendKeys("h");
    browser.see("section[aria-label=Preview]", "2.0×");
    browser.picture("load");

    browser.press("Submit");
    browser.see("main", "success", "24 read, 24 stored");
    browser.picture("job");
    browser.press("Query");
    browser.see("section[aria-label=Result]", "6 rows");
    browser.paste("SQL", "SELECT site FROM paste");
    browser.press("Run");
    browser.see("[role=alert]", "Did you mean \"pasted\"");
    browser.paste(
        "SQL", "SELECT __time, site, sum(litres) AS litres FROM pasted GROUP BY ALL ORDER BY ALL");
    browser.press("Run");
    browser.see("[role=group][aria-label=Result]", MARKUP, "440", "weir", "420");
    browser.see(".u-legend", MARKUP, "weir");
    browser.picture("sql");
  }

  @Test
  @Order(2)
  void aStreamIsMadeFromItsTopicAndItsRejectIsMendedAndReplayed() throws IOException {
    String topic = fleet.newTopic(1);
    String event = Ingested.json("{'time':'%s','site':'%s','litres':5}");
    Gauges.produce(
        InProcessFleet.servers(), topic, List.of(event.formatted("2025-06-01T08:00:00Z", "weir")));
    browser.press("Load data");
    browser.paste("Datasource", "gauges");
    browser.reach("Take events from").sendKeys("a");
    browser.paste("Topic", topic);
    browser.press("Sample the topic");
    Checkout.eventually("the sample")
        .until(() -> browser.reach("Events").getDomProperty("value").contains("weir"));
    browser.press("Propose a spec");
    browser.press("Submit");
    browser.see("main", "streaming");
    Gauges.produce(
        InProcessFleet.servers(), topic, List.of(event.formatted("2025-06-02 09:00:00", MARKUP)));
    fleet.awaitPublished("gauges", 2);

    browser
        .driver
        .findElement(By.cssSelector(".heading"))
        .findElement(By.linkText("Rejects"))
        .sendKeys("\n");
    browser.see(".reject", "1 event", "timestamp", MARKUP);
    browser.see("mark", "\"time\":\"2025-06-02 09:00:00\"");
    browser.paste(
        "Spec", browser.reach("Spec").getDomProperty("value").replace("\"iso\"", "\"auto\""));
    browser.see("section[aria-label=Preview] table", MARKUP);
    browser.picture("rejects");
    browser.press("Replay 1 event");
    browser.see("main", "success", "1 read, 1 stored");

    Gauges.produce(
        InProcessFleet.servers(), topic, List.of(event.formatted("2025-06-03T09:00:00Z", "mill")));
    assertThat(fleet.awaitPublished("gauges", 3))
        .extracting(Ledger::stored, Ledger::rejected)
        .containsExactly(3L, 0L);
    assertThat(fleet.fleet().specs().get(PipelineId.stream("gauges")).spec()).contains("\"auto\"");
  }

  @Test
  @Order(3)
  void aDropIsRolledBackAndAStreamSuspendedInTheDark() throws IOException {
    fleet.edit(
        "gauges",
        new CatalogUpdate.Drop(
            new CatalogUpdate.Choice(Times.interval("2025-06-02/2025-06-03"), List.of(), false)));
    browser.press("Use the dark theme");
    browser.press("Fleet");
    browser.see(".flow", "parser");
    browser.picture("fleet");
    browser.press("gauges");
    browser.see("section[aria-label=Changes]", "drop", "2025-06-02");
    browser.press("Suspend");
    browser.see(".heading", "suspended");
    browser.press("Resume");
    browser.see(".heading", "streaming");
    browser.picture("datasource");

    browser.press("Roll back");
    browser.driver.switchTo().alert().accept();
    browser.see("main", "success", "restored 1 segment");
    assertThat(fleet.rows("gauges")).hasSize(3);
  }

  @Test
  @Order(4)
  void liveRowsAreQueriedAndPublishedOnRequest() throws IOException {
    String topic = fleet.newTopic(1);
    try (LiveReplica replica = new LiveReplica(fleet)) {
      fleet.submitStream(
          Gauges.streamSpec(
              "fresh", topic, InProcessFleet.servers(), false, "'publishPeriod':'PT24H'"));
      Checkout.eventually("an open epoch")
          .until(
              () ->
                  fleet
                          .fleet()
                          .liveStreams()
                          .values()
                          .getOrDefault("fresh", LiveStream.NONE)
                          .epoch()
                      != null);
      Gauges.produce(InProcessFleet.servers(), topic, Gauges.events(1, 6));
      browser.press("Fleet");
      browser.see("section[aria-label=realtime]", "5 events");
      browser.picture("live-fleet");
      browser.press("fresh");
      browser.see("main", "queryable in flight", "taking rows");
      browser.picture("live-datasource");
      browser.press("Query");
      browser.see("section[aria-label=Result]", "1 row");
      browser.reach("Published rows only").sendKeys(" ");
      browser.press("Run");
      browser.see("section[aria-label=Result]", "0 rows", "only the published rows of fresh");
      browser.picture("live-sql");

      browser.driver.navigate().back();
      browser.press("Publish now");
      fleet.awaitPublished("fresh", 5);
      Checkout.eventually("the hand-off").until(() -> replica.ids("fresh").isEmpty());
    }
  }

  @Test
  @Order(5)
  void aLostControlServiceIsSaid() {
    control.kill();
    browser.press("Jobs");

    browser.see("[role=alert]", "does not answer");
  }
}
