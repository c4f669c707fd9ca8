package io.millrace.system.jobs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.fleet.admin.Submitter;
import io.millrace.fleet.kafka.Precondition;
import io.millrace.fleet.protocol.StreamSpec;
import io.millrace.spec.SpecException;
import io.millrace.system.fixtures.Checkout;
import io.millrace.system.fixtures.FleetFixture;
import io.millrace.system.fixtures.Gauges;
import io.millrace.system.fixtures.InProcessFleet;
import io.millrace.system.fixtures.Ran;
import io.millrace.system.fixtures.Replica;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

/** A task's id is taken once, and a datasource has one supervisor. */
class SubmissionTest extends FleetFixture {

  @Test
  void aSecondSupervisorIsRefusedUntilTheFirstIsTerminated() {
    fleet.submitStream(stream("weir", "north"));
    fleet.submitStream(stream("weir", "north"));
    fleet.client().setState(stored("weir"), StreamSpec.SUSPENDED);

    for (String second : List.of(stream("weir", "south"), stream("weir"))) {
      assertThatThrownBy(() -> fleet.submitStream(second))
          .isInstanceOf(SpecException.class)
          .hasMessageContaining("weir already has the supervisor \"north\"");
    }
    assertThat(stored("weir").spec()).contains("north");

    fleet.client().setState(stored("weir"), StreamSpec.TERMINATED);
    fleet.submitStream(stream("weir", "south"));
    assertThat(stored("weir").spec()).contains("south");
  }

  @Test
  void aSupervisorWithoutAnIdHasThatOfItsDatasource() {
    fleet.submitStream(stream("weir"));
    fleet.submitStream(stream("weir", "weir"));
    fleet.submitStream(stream("weir"));

    assertThatThrownBy(() -> fleet.submitStream(stream("weir", "south")))
        .hasMessageContaining("already has the supervisor \"weir\"");
  }

  @Test
  void aFileMayChangeTheIdOfItsOwnStream() {
    Submitter submitter = fleet.fleet().submitters().forOperator();
    submitter.streams(stream("weir", "north"), "a.json");
    submitter.streams(stream("weir", "south"), "a.json");

    assertThatThrownBy(() -> submitter.streams(stream("weir", "north"), "b.json"))
        .hasMessageContaining("already has the supervisor \"south\"");
  }

  @Test
  void serveRefusesTwoStreamsOfADatasource() throws Exception {
    Path spec = Files.writeString(folder.resolve("a.json"), stream("weir"));

    Ran ran = Ran.millrace(folder, "serve", spec.toString(), spec.toString());

    assertThat(ran.err()).contains("two are given for weir");
  }

  @Test
  void aTaskThatIsOvertakenAfterItsCheckIsCheckedAgain() throws IOException {
    String job = job("mine");
    Runnable none = () -> assertThat(fleet.fleet().specs().refresh()).as("taken").isEmpty();
    AtomicBoolean overtaken = new AtomicBoolean();
    Submitter submitter = fleet.fleet().submitters().forOperator();
    Runnable slow =
        () -> {
          none.run();
          if (!overtaken.getAndSet(true)) {
            submitter.task(job, new Precondition("task mine", none));
          }
        };

    assertThatThrownBy(() -> submitter.task(job, new Precondition("task mine", slow)))
        .hasMessageContaining("taken");
    assertThat(fleet.fleet().specs().refresh()).hasSize(1);
  }

  @Test
  void twoReplicasAcceptATaskIdOrADatasourcesStreamOnce() throws Exception {
    Path specs = Files.createDirectory(folder.resolve("specs"));
    Files.writeString(specs.resolve("a.json"), stream("filed"));
    Files.writeString(specs.resolve("b.json"), stream("filed"));
    ExecutorService callers = Executors.newFixedThreadPool(2);
    try (Replica one =
            fleet.apart("control-service", Map.of("MILLRACE_SPECS_DIR", specs.toString()));
        Replica other = fleet.control()) {
      one.api().awaitReady();
      other.api().awaitReady();
      for (int round = 0; round < 3; round++) {
        String job = job("task " + round);
        String name = "weir" + round;
        assertOneWins(
            callers, () -> one.api().submit("task", job), () -> other.api().submit("task", job));
        assertOneWins(
            callers,
            () -> one.api().submit("supervisor", stream(name, "north")),
            () -> other.api().submit("supervisor", stream(name, "south")));
      }
      assertThat(one.api().json("GET", "/druid/indexer/v1/tasks", "")).hasSize(3);
      Checkout.eventually("the second file to be refused")
          .until(
              () ->
                  one.api()
                      .get("/millrace/v1/problems")
                      .body()
                      .contains("a.json has that of filed"));
    } finally {
      callers.shutdown();
    }
  }

  private static void assertOneWins(
      ExecutorService callers,
      Callable<HttpResponse<String>> one,
      Callable<HttpResponse<String>> other)
      throws Exception {
    List<Integer> statuses = new ArrayList<>();
    for (Future<HttpResponse<String>> reply : callers.invokeAll(List.of(one, other))) {
      statuses.add(reply.get().statusCode());
    }
    assertThat(statuses).containsExactlyInAnyOrder(200, 400);
  }

  private StreamSpec stored(String datasource) {
    return fleet.fleet().specs().stream(datasource).orElseThrow();
  }

  private String job(String id) throws IOException {
    Path events = Files.write(folder.resolve("events.json"), Gauges.events(1, 4));
    return withId(Gauges.batchSpec("batch", events, false, true, ""), id);
  }

  private static String stream(String datasource) {
    return Gauges.streamSpec(datasource, "gauges", InProcessFleet.servers(), false, "");
  }

  private static String stream(String datasource, String id) {
    return withId(stream(datasource), id);
  }

  private static String withId(String spec, String id) {
    return spec.replaceFirst("\\{", "{\"id\":\"" + id + "\",");
  }
}
