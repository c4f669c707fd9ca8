package io.millrace.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import io.millrace.columns.Json;
import io.millrace.control.PublishApi;
import io.millrace.control.SupervisorStatus;
import io.millrace.control.SupervisorsApi;
import java.io.IOException;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "supervisor", description = "Lists, shows and steers streams.")
final class SupervisorCommand extends ApiCommand {
  /** Each is the last step of a path of Druid's API. */
  enum Verb {
    LIST,
    SPEC,
    STATUS,
    STATS,
    HISTORY,
    PUBLISH,
    SUSPEND,
    RESUME,
    RESET,
    TERMINATE;

    @Override
    public String toString() {
      return Ascii.toLowerCase(name());
    }
  }

  @Parameters(index = "0", paramLabel = "VERB", description = "One of ${COMPLETION-CANDIDATES}.")
  private Verb verb = Verb.LIST;

  @Parameters(
      index = "1",
      arity = "0..1",
      paramLabel = "DATASOURCE",
      description = "The stream's datasource.")
  private @Nullable String datasource;

  @Option(
      names = "--offset",
      paramLabel = "PARTITION=OFFSET",
      split = ",",
      description =
          "Where reset moves a partition to. A partition is NUMBER or TOPIC:NUMBER, and under a topicPattern the latter.")
  private Map<String, Long> offsets = new TreeMap<>();

  @Option(
      names = "--all",
      description =
          "Reset every partition to its start or end, as useEarliestOffset says. This repeats or skips events. After incremental pulls, it has the next read everything.")
  private boolean all;

  @Override
  void run(ApiClient api) throws IOException {
    if (verb == Verb.LIST) {
      show(api, "GET", INDEXER + "/supervisor?state=true", "");
      return;
    }
    if (datasource == null) {
      throw new CommandException("name the stream's datasource");
    }
    String path = ApiClient.path(INDEXER + "/supervisor/%s", datasource);
    switch (verb) {
      case SPEC -> show(api, "GET", path, "");
      case STATUS, STATS, HISTORY -> show(api, "GET", path + "/" + verb, "");
      case RESET -> reset(api, path);
      case PUBLISH ->
          Messages.say(
              "all that %s had read is published, as of commit %d"
                  .formatted(
                      datasource,
                      api.post(path + "/publish", "", PublishApi.Published.class).commit()));
      default -> {
        api.send("POST", path + "/" + verb, "");
        Messages.say(datasource + " is " + (verb == Verb.SUSPEND ? "suspended" : verb + "d"));
      }
    }
  }

  private void reset(ApiClient api, String path) {
    if (all != offsets.isEmpty()) {
      throw new CommandException("give either --offset or --all");
    }
    if (all) {
      api.send("POST", path + "/reset", "");
    } else {
      String topic = api.get(path + "/status", SupervisorStatus.class).payload().stream();
      api.send(
          "POST",
          path + "/resetOffsets",
          new String(
              Json.write(new SupervisorsApi.Reset(new SupervisorsApi.Partitions(topic, offsets))),
              UTF_8));
    }
    Messages.say(datasource + " goes on from the new offsets");
  }
}
