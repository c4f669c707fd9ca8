package io.millrace.cli;

import io.millrace.chunk.BadInputException;
import io.millrace.chunk.Chunk;
import io.millrace.chunk.Split;
import io.millrace.event.BadEventException;
import io.millrace.files.LocalFiles;
import io.millrace.fleet.ledger.Ledger;
import io.millrace.fleet.process.Problems;
import io.millrace.fleet.protocol.Counter;
import io.millrace.fleet.protocol.Counts;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.protocol.PipelineState;
import io.millrace.ingest.Findings;
import io.millrace.ingest.Ingester;
import io.millrace.ingest.Outcome;
import io.millrace.pipeline.Pipeline;
import io.millrace.preview.PreviewRows;
import io.millrace.query.output.TimedRows;
import io.millrace.source.SplitList;
import io.millrace.source.SplitReader;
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

  private Counts counts = Counts.NONE;
  private Findings findings = Findings.NONE;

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
    boolean readAll;
    PreviewRows rows;
    try (Splits input = new Splits(pipeline, specs.settings().connectorContext(dataDir))) {
      List<Split> splits = input.list(SplitList.Purpose.GLANCE).splits();
      try (TimedRows out = StandardOutput.rows()) {
        rows = new PreviewRows(out, limit == 0 ? Long.MAX_VALUE : limit);
        readAll = read(pipeline, input, splits, rows);
        rows.finish();
      }
    }
    Counts all = counts.plus(Counts.stored(rows.events(), rows.count()));
    PipelineState account =
        PipelineState.empty(PipelineId.stream(pipeline.datasource())).plus(all, findings);
    summary.show(Ledger.of(List.of(account)));
    if (limit > 0 && rows.count() > limit) {
      Messages.say(
          (readAll
                  ? "showed %,d of %,d rows".formatted(limit, rows.count())
                  : "stopped reading there")
              + "; --limit 0 shows all");
    }
    Optional<String> failure = account.failure(pipeline.tuning());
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

  /** Returns whether it read to the end. It stops early only if no row or count could change. */
  private boolean read(Pipeline pipeline, Splits input, List<Split> splits, PreviewRows rows) {
    Ingester ingester = new Ingester(pipeline, specs.settings().connectorContext(dataDir)::compile);
    ProgressLine progress = new ProgressLine();
    double totalBytes = Math.max(1, splits.stream().mapToLong(Split::bytes).sum());
    long doneBytes = 0;
    for (Split split : splits) {
      try (SplitReader reader = input.open(split, Chunk.Place.START)) {
        for (Chunk chunk = reader.next(); chunk != null; chunk = reader.next()) {
          if (rows.hasPrintedEnough() && !summary.isWanted()) {
            return false;
          }
          count(ingester.ingest(split.name(), split.ordinal(), chunk, rows));
          progress.update(
              "events",
              counts.get(Counter.READ),
              (doneBytes + reader.storedBytesRead()) / totalBytes);
        }
      } catch (IOException | BadInputException | BadEventException e) {
        throw new CommandException("cannot read " + split.name() + ": " + Problems.describe(e));
      }
      doneBytes += split.bytes();
    }
    return true;
  }

  private void count(Outcome outcome) {
    counts = counts.plus(Counts.of(outcome));
    findings = findings.plus(outcome.findings());
  }
}
