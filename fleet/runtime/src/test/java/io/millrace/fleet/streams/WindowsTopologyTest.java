package io.millrace.fleet.streams;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import io.millrace.catalog.SegmentFile;
import io.millrace.columns.Interval;
import io.millrace.fleet.protocol.BlockContext;
import io.millrace.fleet.protocol.Counter;
import io.millrace.fleet.protocol.Counts;
import io.millrace.fleet.protocol.Deadline;
import io.millrace.fleet.protocol.Hop;
import io.millrace.fleet.protocol.Message;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.protocol.Report;
import io.millrace.fleet.protocol.Topic;
import io.millrace.fleet.testing.StageDriver;
import io.millrace.fleet.window.Windows;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WindowsTopologyTest {
  private static final PipelineId STREAM = PipelineId.stream("gauges");
  private static final Interval HOUR = new Interval(0, 3_600_000);

  @Test
  void thousandsOfWideFilesAreReportedInRecordsThatFitAndAheadOfTheirCount(@TempDir Path folder) {
    List<String> columns = IntStream.range(0, 400).mapToObj(i -> "measurement" + i).toList();
    List<SegmentFile> files =
        IntStream.range(0, 2_500)
            .mapToObj(
                i ->
                    new SegmentFile(
                        "gauges/" + i,
                        HOUR,
                        HOUR,
                        1,
                        1,
                        1,
                        columns,
                        List.of(),
                        null,
                        null,
                        null,
                        null,
                        null))
            .toList();
    try (StageDriver driver = new StageDriver(folder)) {
      driver.start(
          Topic.ROLLED_UP,
          context ->
              (frame, offset) -> {
                Windows windows = new Windows(context, Hop.ROLLED_UP, Duration.ZERO, any -> false);
                windows.add((Message.Run) frame.message(), offset, 1);
                windows.release(
                    List.of(windows.block(offset).whole()),
                    Counts.of(Counter.UPLOADED, 2_500),
                    files);
              });
      BlockContext of = new BlockContext(STREAM, 0, 1, 1, null, 1, null, null, null, false);

      driver.send(new Message.Run(of, HOUR, 2_500, 400, 2_500, Deadline.NONE));

      List<Report.Held> reports = driver.reports(STREAM, Report.Held.class);
      assertThat(driver.records(Topic.REPORTS)).allMatch(each -> each.value().length < 1 << 20);
      assertThat(reports.stream().flatMap(each -> each.files().stream()))
          .hasSameSizeAs(files)
          .doesNotHaveDuplicates();
      assertThat(reports.subList(0, reports.size() - 1)).allMatch(each -> each.held() == 2_500);
      assertThat(Iterables.getLast(reports).counts().get(Counter.UPLOADED)).isEqualTo(2_500);
    }
  }
}
