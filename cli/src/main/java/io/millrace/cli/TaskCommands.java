package io.millrace.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.control.SupervisorsApi;
import io.millrace.control.TaskStatus;
import io.millrace.control.TasksApi;
import io.millrace.dialect.CompiledSpec;
import io.millrace.dialect.MaintenanceSpec;
import io.millrace.fleet.ledger.Ledger;
import io.millrace.query.output.TablePrinter;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The commands for Druid's tasks. */
@Command(
    name = "task",
    description = "Lists, shows and stops tasks.",
    subcommands = {
      TaskCommands.ListAll.class,
      TaskCommands.Status.class,
      TaskCommands.Report.class,
      TaskCommands.Log.class,
      TaskCommands.Shutdown.class
    })
final class TaskCommands {

  @Command(name = "submit", description = "Submits a task or a supervisor spec, and prints its id.")
  static final class Submit extends ApiCommand {
    @Parameters(
        paramLabel = "SPEC",
        description = "A Druid spec of any era, a Lily definition, or a compact or kill task.")
    private Path spec = Path.of("");

    @Option(names = "--no-wait", description = "Return as soon as a task is accepted.")
    private boolean detach;

    @Option(
        names = "--once",
        description = "Run an sql or hbase supervisor's spec as one job: a pull, or a scan.")
    private boolean once;

    @Mixin private SpecParameters parameters = new SpecParameters();

    @Mixin private Summary summary = new Summary();

    @Override
    LocalSettings settings() {
      return parameters.settings();
    }

    @Override
    void run(ApiClient api) throws IOException {
      String text = parameters.applyTo(SpecFile.text(spec));
      boolean maintenance = MaintenanceSpec.read(text, warning -> {}).isPresent();
      if (!maintenance
          && !once
          && CompiledSpec.readAll(text, Path.of("").toAbsolutePath(), settings().plugins())
              .get(0)
              .isStream()) {
        SupervisorsApi.Accepted accepted =
            api.post(INDEXER + "/supervisor", text, SupervisorsApi.Accepted.class);
        announce(accepted.id(), accepted.warnings());
        return;
      }
      summary.checkWritable();
      TasksApi.Accepted accepted = api.post(INDEXER + "/task", text, TasksApi.Accepted.class);
      announce(accepted.task(), accepted.warnings());
      if (!detach) {
        TaskStatus ended = api.follow(accepted.task());
        Ledger ledger = api.ledger(accepted.task());
        summary.show(ledger, !maintenance);
        requireSuccess(ended);
        Messages.say(ledger.effect());
      }
    }

    private static void announce(String id, List<String> warnings) {
      warnings.forEach(Messages::warn);
      System.out.println(TablePrinter.printable(id));
    }
  }

  @Command(
      name = "sample",
      description =
          "Shows what the fleet would make of a spec's first events, from files or from its topic.")
  static final class Sample extends ApiCommand {
    @Parameters(paramLabel = "SPEC", description = "A Druid spec, which may have a samplerConfig.")
    private Path spec = Path.of("");

    @Override
    void run(ApiClient api) throws IOException {
      show(api, "POST", INDEXER + "/sampler", SpecFile.text(spec));
    }
  }

  @Command(name = "list", description = "Lists the tasks, newest first.")
  static final class ListAll extends ApiCommand {
    @Parameters(arity = "0..1", paramLabel = "DATASOURCE", description = "Default: all.")
    private @Nullable String datasource;

    @Override
    void run(ApiClient api) throws IOException {
      show(
          api,
          "GET",
          INDEXER
              + "/tasks"
              + (datasource == null ? "" : ApiClient.path("?datasource=%s", datasource)),
          "");
    }
  }

  /** A command about one task. */
  abstract static class OfOne extends ApiCommand {
    @Parameters(paramLabel = "TASK", description = "Its id.")
    private String id = "";

    String path(String end) {
      return ApiClient.path(INDEXER + "/task/%s/", id) + end;
    }
  }

  @Command(name = "status", description = "Shows how a task stands.")
  static final class Status extends OfOne {
    @Override
    void run(ApiClient api) throws IOException {
      show(api, "GET", path("status"), "");
    }
  }

  @Command(name = "report", description = "Shows a task's counts.")
  static final class Report extends OfOne {
    @Override
    void run(ApiClient api) throws IOException {
      show(api, "GET", path("reports"), "");
    }
  }

  @Command(name = "log", description = "Shows what a task did, as text.")
  static final class Log extends OfOne {
    @Override
    void run(ApiClient api) {
      System.out.print(new String(api.send("GET", path("log"), ""), UTF_8));
    }
  }

  @Command(
      name = "shutdown",
      description = "Stops a task. Unless it has committed, it publishes nothing.")
  static final class Shutdown extends OfOne {
    @Override
    void run(ApiClient api) {
      String task = api.post(path("shutdown"), "", TasksApi.Accepted.class).task();
      Messages.say(
          api.follow(task).errorMsg() == null
              ? "too late: the task had committed"
              : "the task has stopped, and published nothing");
    }
  }
}
