package io.millrace.cli;

import io.millrace.control.FleetStatus;
import io.millrace.query.output.OutputFormat;
import io.millrace.query.output.Printer;
import io.millrace.query.output.TablePrinter;
import java.io.IOException;
import java.util.List;
import java.util.function.Function;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "status",
    description =
        "Shows each stage's rate, lag and replicas, each datasource's ledger, and what to scale.")
final class StatusCommand extends ApiCommand {
  @Option(names = "--json", description = "Print it as the API gives it.")
  private boolean asJson;

  @Override
  void run(ApiClient api) throws IOException {
    if (asJson) {
      show(api, "GET", "/millrace/v1/status", "");
      return;
    }
    FleetStatus status = api.get("/millrace/v1/status", FleetStatus.class);
    table(
        List.of("stage", "replicas", "per second", "waiting", "lag, s"),
        status.stages(),
        stage ->
            new Object[] {
              stage.name(),
              stage.replicas(),
              "%,.0f %s".formatted(stage.rate(), stage.rateUnit()),
              "%,d %s".formatted(stage.waiting(), stage.waitingUnit()),
              stage.secondsBehind()
            });
    table(
        List.of(
            "datasource",
            "state",
            "per second",
            "read",
            "stored",
            "filtered",
            "rejected",
            "in flight",
            "queryable",
            "lost"),
        status.datasources(),
        each ->
            new Object[] {
              each.name(),
              each.state(),
              Math.round(each.rate()),
              each.ledger().read(),
              each.ledger().stored(),
              each.ledger().filtered(),
              each.ledger().rejected(),
              each.ledger().inFlight(),
              each.ledger().queryable(),
              each.ledger().lost()
            });
    System.out.printf(
        "realtime replicas: %d, of which Druid knows %d%n",
        status.realtime().replicas(), status.realtime().announced());
    status
        .problems()
        .forEach(problem -> System.out.println("problem: " + TablePrinter.printable(problem)));
    System.out.println(status.advice().text());
  }

  private static <T> void table(List<String> names, List<T> rows, Function<T, Object[]> values)
      throws IOException {
    try (Printer table = OutputFormat.TABLE.open(new StandardOutput())) {
      table.begin(names, List.of());
      for (T row : rows) {
        table.print(names, values.apply(row));
      }
    }
    System.out.println();
  }
}
