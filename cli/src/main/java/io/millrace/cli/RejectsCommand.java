package io.millrace.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import io.millrace.columns.Json;
import io.millrace.control.TasksApi;
import io.millrace.fleet.ledger.Ledger;
import io.millrace.fleet.rejects.RejectGroup;
import io.millrace.query.output.TablePrinter;
import java.util.Arrays;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "rejects",
    description = "Lists the rejected events that are still not stored, grouped by reason.",
    subcommands = {ReplayCommand.class, RejectsCommand.Delete.class})
final class RejectsCommand extends ApiCommand {
  @Parameters(arity = "0..1", paramLabel = "DATASOURCE", description = "Default: all.")
  private @Nullable String datasource;

  @Option(
      names = "--events",
      paramLabel = "N",
      description = "Print the first N rejects themselves, as JSON lines.")
  private int events;

  @Command(name = "delete", description = "Deletes a datasource's rejects. This cannot be undone.")
  static final class Delete extends ApiCommand {
    @Parameters(paramLabel = "DATASOURCE")
    private String datasource = "";

    @Option(
        names = "--before",
        paramLabel = "TIME",
        description = "Only those that were rejected before this date or time.")
    private @Nullable String before;

    @Option(names = "--job", paramLabel = "ID", description = "Only those of this job.")
    private @Nullable String job;

    @Override
    void run(ApiClient api) {
      String path =
          ApiClient.path("/millrace/v1/datasources/%s/rejects?", datasource)
              + (before == null ? "" : ApiClient.path("before=%s&", before))
              + (job == null ? "" : ApiClient.path("job=%s", job));
      Ledger done =
          finish(api, Json.read(api.send("DELETE", path, ""), TasksApi.Accepted.class).task());
      Messages.say(
          "deleted " + Summary.count(done.filesDeleted(), "file", "files") + " of rejects");
    }
  }

  @Override
  void run(ApiClient api) {
    String query = datasource == null ? "?" : ApiClient.path("?datasource=%s&", datasource);
    if (events > 0) {
      printLines(
          api.get(
              "/millrace/v1/rejects/events" + query + "limit=" + events,
              RejectGroup.Example[].class));
      return;
    }
    RejectGroup[] groups = api.get("/millrace/v1/rejects" + query, RejectGroup[].class);
    if (groups.length == 0) {
      Messages.say("there are no rejects");
    } else if (StandardOutput.TERMINAL) {
      Arrays.stream(groups).forEach(RejectsCommand::describe);
    } else {
      printLines(groups);
    }
  }

  private static void printLines(Object[] values) {
    Arrays.stream(values)
        .forEach(value -> System.out.println(new String(Json.write(value), UTF_8)));
  }

  private static void describe(RejectGroup group) {
    RejectGroup.Example first = group.first();
    String note =
        group.replayable() == group.count()
            ? ""
            : " (%,d can be replayed)".formatted(group.replayable());
    Stream.of(
            "%s: %s, %s%s"
                .formatted(
                    group.datasource(),
                    Summary.count(group.count(), "event", "events"),
                    group.kind(),
                    note),
            "  " + first.reason(),
            "  first at " + first.origin() + ": " + Ascii.truncate(first.event(), 200, "..."))
        .map(TablePrinter::printable)
        .forEach(System.out::println);
  }
}
