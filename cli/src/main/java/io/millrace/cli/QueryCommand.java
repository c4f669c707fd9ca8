package io.millrace.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.query.Queries;
import io.millrace.query.output.OutputFormat;
import io.millrace.query.output.Printer;
import io.millrace.storage.DeepStorage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.UUID;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "query",
    description =
        "Runs SQL over the visible rows. Datasources are tables, and the dialect is DuckDB's.")
final class QueryCommand implements Callable<Integer> {
  @Parameters(
      paramLabel = "SQL",
      description = "A statement, or - to read one from standard input.")
  private String written = "";

  @Option(
      names = "--format",
      paramLabel = "FORMAT",
      description = "One of ${COMPLETION-CANDIDATES}. Default: table on a terminal, else jsonl.")
  private OutputFormat format = StandardOutput.FORMAT;

  @Mixin private Target target = new Target();

  @Override
  public Integer call() throws IOException, InterruptedException {
    String sql = written.equals("-") ? new String(System.in.readAllBytes(), UTF_8) : written;
    if (target.isRemote()) {
      try {
        return target.call(
            api ->
                new StandardOutput()
                    .write(api.send("POST", "/millrace/v1/query?format=" + format, sql)));
      } catch (CommandException e) {
        Messages.errorLines(e.getMessage());
        return ExitCode.SOFTWARE;
      }
    }
    Path spill =
        Path.of(System.getProperty("java.io.tmpdir"), "millrace-query-" + UUID.randomUUID());
    try (DeepStorage storage = LocalSettings.NONE.openStorage(target.dataDir())) {
      Printer printer = format.open(new StandardOutput());
      Queries.trusted(storage, spill).run(sql, Long.MAX_VALUE, printer);
      printer.close();
    }
    return 0;
  }
}
