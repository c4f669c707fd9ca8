package io.millrace.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.control.query.PublishedOnlyHeader;
import io.millrace.query.LiveSource;
import io.millrace.query.Queries;
import io.millrace.query.output.OutputFormat;
import io.millrace.query.output.Printer;
import io.millrace.storage.DeepStorage;
import java.io.IOException;
import java.io.InputStream;
import java.net.http.HttpResponse;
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

  @Option(
      names = "--published",
      description = "With --url, leave out the live rows, as it does without.")
  private boolean published;

  @Mixin private Target target = new Target();

  @Override
  public Integer call() throws IOException, InterruptedException {
    String sql = written.equals("-") ? new String(System.in.readAllBytes(), UTF_8) : written;
    if (target.isRemote()) {
      try {
        return target.call(api -> ask(api, sql));
      } catch (CommandException e) {
        Messages.errorLines(e.getMessage());
        return ExitCode.SOFTWARE;
      }
    }
    Path spill =
        Path.of(System.getProperty("java.io.tmpdir"), "millrace-query-" + UUID.randomUUID());
    try (DeepStorage storage = LocalSettings.NONE.openStorage(target.dataDir())) {
      Printer printer = format.open(new StandardOutput());
      Queries.Outcome outcome =
          Queries.trusted(storage, spill).run(sql, Long.MAX_VALUE, printer, LiveSource.NONE);
      printer.close();
      outcome
          .publishedOnly()
          .forEach(
              each -> Messages.note(each.note() + ". With --url, a query has the live rows too"));
    }
    return 0;
  }

  private void ask(ApiClient api, String sql) throws IOException {
    HttpResponse<InputStream> reply =
        api.call("POST", "/millrace/v1/query?format=" + format + "&live=" + !published, sql);
    try (InputStream result = reply.body()) {
      new StandardOutput().write(result.readAllBytes());
    }
    String why = published ? "" : ". No realtime server gave its live rows";
    reply.headers().firstValue(PublishedOnlyHeader.NAME).stream()
        .flatMap(value -> PublishedOnlyHeader.read(value).stream())
        .forEach(each -> Messages.note(each.note() + why));
  }
}
