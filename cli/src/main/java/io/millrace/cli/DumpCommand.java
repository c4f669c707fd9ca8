package io.millrace.cli;

import io.millrace.catalog.Catalog;
import io.millrace.catalog.Recency;
import io.millrace.catalog.Served;
import io.millrace.druid.reader.SegmentReader;
import io.millrace.fleet.stage.Problems;
import io.millrace.query.output.TimedRows;
import io.millrace.storage.DeepStorage;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "dump",
    description = "Prints the visible rows of a datasource, read back from its segments.")
final class DumpCommand implements Callable<Integer> {
  @Parameters(paramLabel = "DATASOURCE", description = "The name in the spec's dataSource.")
  private String datasource = "";

  @Mixin private DataDir dataDir = new DataDir();

  @Override
  public Integer call() throws IOException {
    try (DeepStorage storage = LocalSettings.NONE.openStorage(dataDir)) {
      dump(storage);
    }
    return 0;
  }

  private void dump(DeepStorage storage) throws IOException {
    Catalog catalog = dataDir.catalog(storage, datasource);
    Recency.of(catalog).map(Recency::note).ifPresent(Messages::note);
    List<Served> visible = catalog.served();
    double totalBytes = visible.stream().mapToLong(each -> each.file().bytes()).sum();
    long rows = 0;
    long bytes = 0;
    ProgressLine progress = new ProgressLine();
    try (TimedRows out = StandardOutput.rows()) {
      for (Served each : visible) {
        try (SegmentReader segment = each.file().open(storage)) {
          each.intervals().forEach(interval -> segment.scan(interval, out));
        } catch (IOException e) {
          throw new CommandException("cannot read " + each.path() + ": " + Problems.describe(e));
        }
        rows += each.file().rows();
        bytes += each.file().bytes();
        progress.update("rows", rows, bytes / totalBytes);
      }
    }
    Messages.endProgress();
  }
}
