package io.millrace.cli;

import io.millrace.catalog.Manifest;
import io.millrace.catalog.Manifests;
import io.millrace.catalog.SegmentFile;
import io.millrace.catalog.Timeline;
import io.millrace.druid.SegmentReader;
import io.millrace.storage.DeepStorage;
import java.io.IOException;
import java.io.InputStream;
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
    try (DeepStorage storage = LocalFleet.openStorage(dataDir)) {
      dump(storage);
    }
    return 0;
  }

  private void dump(DeepStorage storage) throws IOException {
    Manifest current = new Manifests(storage).current(datasource);
    if (current.number() == 0) {
      throw new CommandException(
          "%s has no published segments of a datasource named %s"
              .formatted(dataDir.deepStorage(), datasource));
    }
    List<Timeline.Visible> visible = Timeline.visible(current.segments());
    double totalRows = visible.stream().mapToLong(each -> each.segment().file().rows()).sum();
    long rows = 0;
    Progress progress = new Progress();
    try (RowOutput out = RowOutput.open()) {
      for (Timeline.Visible each : visible) {
        SegmentFile file = each.segment().file();
        try (InputStream zip = storage.open(file.path());
            SegmentReader segment = new SegmentReader(zip)) {
          each.intervals().forEach(interval -> segment.scan(interval, out));
        }
        rows += file.rows();
        progress.update("rows", rows, rows / totalRows);
      }
    }
    Messages.endProgress();
  }
}
