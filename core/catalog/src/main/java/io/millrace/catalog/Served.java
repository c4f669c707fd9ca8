package io.millrace.catalog;

import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeSet;
import io.millrace.columns.Interval;
import io.millrace.druid.reader.SegmentReader;
import io.millrace.storage.DeepStorage;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The rows of a file that lie in some intervals, which are in order and inside its row times. */
public record Served(SegmentFile file, List<Interval> intervals) {
  public static Served whole(SegmentFile file) {
    return new Served(file, List.of(file.rowTimes()));
  }

  /** The same rows, with each file once. */
  public static List<Served> joined(List<Served> parts) {
    Map<SegmentFile, RangeSet<Long>> times = new LinkedHashMap<>();
    for (Served part : parts) {
      part.intervals.stream()
          .map(Interval::range)
          .forEach(times.computeIfAbsent(part.file, file -> TreeRangeSet.create())::add);
    }
    return times.entrySet().stream()
        .map(each -> new Served(each.getKey(), Interval.listOf(each.getValue())))
        .toList();
  }

  public boolean isWhole() {
    return intervals.equals(List.of(file.rowTimes()));
  }

  /** Whether these are all of the file's rows in a region, which they overlap. */
  boolean isWholeIn(Interval region) {
    return intervals.equals(
        List.of(Interval.of(file.rowTimes().range().intersection(region.range()))));
  }

  public String path() {
    return file.path();
  }

  /** Reads the file only if its row count does not answer. */
  public long rows(DeepStorage storage) throws IOException {
    if (isWhole() && !file.isAdopted()) {
      return file.rows();
    }
    try (SegmentReader segment = file.open(storage)) {
      return intervals.stream().mapToLong(segment::count).sum();
    }
  }
}
