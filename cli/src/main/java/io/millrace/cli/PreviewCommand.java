package io.millrace.cli;

import io.millrace.files.LocalFiles;
import io.millrace.fleet.ledger.Ledger;
import io.millrace.fleet.protocol.Counts;
import io.millrace.ingest.Findings;
import io.millrace.ingest.Ingester;
import io.millrace.pipeline.Pipeline;
import io.millrace.preview.PreviewRows;
import io.millrace.query.output.TimedRows;
import io.millrace.source.ConnectorContext;
import io.millrace.source.SplitList;
import io.millrace.source.read.Splits;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "preview",
    description = "Prints the rows that a spec would store. Needs no broker, and stores nothing.")
final class PreviewCommand implements Callable<Integer> {
  @Mixin private SpecFile specs = new SpecFile();

  @Parameters(
      index = "1..*",
      paramLabel = "FILE",
      description = "Files or folders to read instead of the spec's input.")
  private List<Path> files = new ArrayList<>();

  @Option(
      names = "--limit",
      paramLabel = "N",
      description = "Rows to print; 0 is all. Default: ${DEFAULT-VALUE}.")
  private long limit = 20;

  @Mixin private DataDir dataDir = new DataDir();
  @Mixin private Summary summary = new Summary();

  @Override
  public Integer call() throws IOException, InterruptedException {
    if (limit < 0) {
      throw new CommandException("--limit cannot be negative");
    }
    Pipeline pipeline = LocalFiles.insteadOf(specs.one().pipeline(), InputFiles.of(files));
    summary.checkWritable();
    if (pipeline.hasSink()) {
      previewSink(pipeline);
      return 0;
    }
    ConnectorContext connectors = specs.settings().connectorContext(dataDir);
    LocalRead read = new LocalRead(pipeline.datasource(), "read");
    PreviewRows rows;
    try (Splits input = new Splits(pipeline, connectors)) {
      read.add(input.list(SplitList.Purpose.GLANCE).splits());
      try (TimedRows out = StandardOutput.rows();
          Ingester ingester = new Ingester(pipeline, connectors::compile, LocalFleet.CLOCK)) {
        PreviewRows printer = new PreviewRows(out, limit == 0 ? Long.MAX_VALUE : limit);
        rows = printer;
        // It stops early only if no row or count could change.
        read.drain(
            input,
            () -> printer.hasPrintedEnough() && !summary.isWanted(),
            (split, chunk) -> ingester.ingest(split.name(), split.ordinal(), chunk, printer));
        rows.finish();
      }
    }
    read.count(Counts.stored(rows.events(), rows.count()), Findings.NONE);
    summary.show(Ledger.of(List.of(read.state())));
    if (limit > 0 && rows.count() > limit) {
      Messages.say(
          (read.hasStopped()
                  ? "stopped reading there"
                  : "showed %,d of %,d rows".formatted(limit, rows.count()))
              + "; --limit 0 shows all");
    }
    Optional<String> failure = read.state().failure(pipeline.tuning());
    if (failure.isPresent()) {
      throw new CommandException(failure.get());
    }
    return 0;
  }

  private void previewSink(Pipeline pipeline) throws IOException, InterruptedException {
    PrintedRows rows = new PrintedRows(limit == 0 ? Long.MAX_VALUE : limit);
    DirectRun job =
        new DirectRun(
            pipeline, specs.settings().connectorContext(dataDir), () -> rows, rejection -> {});
    job.run(SplitList.Purpose.GLANCE, () -> rows.hasPrintedEnough() && !summary.isWanted());
    summary.show(job.ledger());
    job.failure()
        .ifPresent(
            failure -> {
              throw new CommandException(failure);
            });
  }
}
